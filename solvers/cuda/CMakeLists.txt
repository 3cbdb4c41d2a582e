add_library(gridsolve_cuda STATIC absent.cpp)
target_link_libraries(gridsolve_cuda PUBLIC gridsolve_core)
