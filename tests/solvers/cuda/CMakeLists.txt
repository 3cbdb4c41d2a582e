gridsolve_test(cuda_test gridsolve_cuda_emulated gridsolve_direct_solve gridsolve_discrete gridsolve_reference
  gridsolve_problems)

# The bundle's benchmark, which holds its own answers against each other, on a tiny grid.
set(benchmark ${PROJECT_SOURCE_DIR}/scripts/bundle/benchmark.cpp ${PROJECT_SOURCE_DIR}/scripts/bundle/plain.cu)
set_source_files_properties(${benchmark} PROPERTIES LANGUAGE CXX)
add_executable(emulated_gpu_benchmark ${benchmark})
target_link_libraries(emulated_gpu_benchmark PRIVATE gridsolve_cuda_emulated gridsolve_discrete gridsolve_reference)
target_compile_options(emulated_gpu_benchmark PRIVATE -O1 -Wno-unknown-pragmas)
add_test(NAME emulated_gpu_benchmark COMMAND emulated_gpu_benchmark 40 5)
set_tests_properties(emulated_gpu_benchmark PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)
