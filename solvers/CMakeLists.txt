# What back ends build on, apart from the solvers that choose among them.
add_library(gridsolve_core STATIC multigrid/inspect.cpp multigrid/plane.cpp pass.cpp spool.cpp system.cpp)
target_link_libraries(gridsolve_core PUBLIC gridsolve_common)

add_subdirectory(cuda)
add_subdirectory(discrete)
add_subdirectory(reference)
add_subdirectory(cpu)
add_subdirectory(multigrid/algebraic)

add_library(gridsolve_solvers STATIC backend.cpp confirm.cpp omega.cpp relaxation.cpp scales.cpp solve.cpp stopping.cpp
  transposed.cpp)
foreach(part coarsening cost_meter direct_solver hierarchy iteration judge repeats solve strategy)
  target_sources(gridsolve_solvers PRIVATE multigrid/${part}.cpp)
endforeach()
target_link_libraries(gridsolve_solvers PUBLIC gridsolve_algebraic gridsolve_cpu gridsolve_cuda)

add_subdirectory(mpi)
add_subdirectory(study)
