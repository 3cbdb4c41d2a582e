gridsolve_library(gridsolve_sandbox gridsolve_hdf5)
target_compile_definitions(gridsolve_sandbox PRIVATE GRIDSOLVE_BINARY="${PROJECT_BINARY_DIR}/gridsolve"
                                                     GRIDSOLVE_SOURCE="${PROJECT_SOURCE_DIR}")
if(TARGET gridsolve)
  add_dependencies(gridsolve_sandbox gridsolve)
endif()
