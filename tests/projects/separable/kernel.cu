__device__ float twice(float x);

__global__ void scale(float* x) {
  x[threadIdx.x] = twice(x[threadIdx.x]);
}

void launch(float* x) {
  scale<<<1, 32>>>(x);
}
