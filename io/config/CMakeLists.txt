find_package(yaml-cpp REQUIRED)

gridsolve_library(gridsolve_config gridsolve_expression gridsolve_fields yaml-cpp)
