find_package(PNG REQUIRED)

gridsolve_library(gridsolve_picture gridsolve_core)
target_link_libraries(gridsolve_picture PRIVATE PNG::PNG)
