# For a project that keeps its baseline in git.
# The image is yours: a CUDA toolkit, CMake, and fatshim as toolchains/Dockerfile copies it in.
cuda-binaries:
  image: $CUDA_BUILD_IMAGE
  script:
    - nvcc=$(fatshim init)
    - cmake --fresh -B build -DCMAKE_CUDA_COMPILER="$nvcc"
    - cmake --build build
    - fatshim report build/*.so --format json -o new-sizes.json
    - fatshim diff sizes.json new-sizes.json --format html -o sizes.html
    - fatshim check build/*.so --baseline sizes.json --gpus a100,h100 --max-growth 2%
  artifacts:
    when: always
    expose_as: CUDA sizes
    paths: [sizes.html, new-sizes.json]
