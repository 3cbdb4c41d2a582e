add_executable(gpu_benchmark benchmark.cpp plain.cu)
target_link_libraries(gpu_benchmark PRIVATE gridsolve_discrete gridsolve_reference CUDA::cudart_static)
