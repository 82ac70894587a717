cmake_minimum_required(VERSION 3.22)
project(sample LANGUAGES CUDA)

add_library(sample SHARED elementwise.cu reduce.cu)
set_target_properties(sample PROPERTIES CUDA_RUNTIME_LIBRARY Shared)
