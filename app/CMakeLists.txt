find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(gridsolve ${sources})
target_link_libraries(gridsolve PRIVATE
  CLI11::CLI11
  gridsolve_config
  gridsolve_discrete
  gridsolve_files
  gridsolve_mpi
  gridsolve_picture
  gridsolve_reference
  gridsolve_result
  gridsolve_solvers
  gridsolve_table)
target_compile_definitions(gridsolve PRIVATE GRIDSOLVE_VERSION="${PROJECT_VERSION}"
  GRIDSOLVE_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
# CLI11 is slow to optimise, and runs once.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O1)
