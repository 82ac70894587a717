cmake_minimum_required(VERSION 3.22)
project(single LANGUAGES CUDA)

add_library(kernels SHARED kernel.cu)

find_package(fatshim CONFIG QUIET)
if(fatshim_FOUND)
  enable_testing()
  fatshim_report(kernels)
  fatshim_check(kernels --gpus "a100;RTX 3090" --max-size 10MB)
  fatshim_check(kernels NAME kernels.hopper --gpus h100)
endif()
