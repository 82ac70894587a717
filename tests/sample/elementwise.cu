namespace sample {

struct Square {
  template <typename T>
  __device__ T operator()(T x) const {
    return x * x;
  }
};

struct Clamp {
  template <typename T>
  __device__ T operator()(T x) const {
    return x < 0 ? 0 : x > 6 ? 6 : x;
  }
};

template <typename T, typename Operation>
__global__ void apply(T* values, int count) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    values[i] = Operation()(values[i]);
  }
}

template <typename T>
void square_and_clamp(T* values, int count) {
  apply<T, Square><<<64, 256>>>(values, count);
  apply<T, Clamp><<<64, 256>>>(values, count);
}

template void square_and_clamp(int*, int);
template void square_and_clamp(float*, int);
template void square_and_clamp(double*, int);

}  // namespace sample
