project('single', 'cuda')
shared_library('kernels', 'kernel.cu', cuda_args: '-arch=sm_80')
