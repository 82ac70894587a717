#include "tests/fuzz/arguments.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  wrapper::test::fuzz_arguments(wrapper::Tool::nvcc, {reinterpret_cast<const char*>(data), size});
  return 0;
}
