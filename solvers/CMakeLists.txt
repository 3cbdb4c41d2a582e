# What back ends build on, apart from the solvers that choose among them.
add_library(gridsolve_core STATIC multigrid/plane.cpp pass.cpp system.cpp)
target_link_libraries(gridsolve_core PUBLIC gridsolve_common)

add_subdirectory(cuda)
add_subdirectory(discrete)
add_subdirectory(reference)
add_subdirectory(cpu)
add_subdirectory(multigrid/algebraic)

add_library(gridsolve_solvers STATIC backend.cpp omega.cpp relaxation.cpp solve.cpp stopping.cpp)
target_link_libraries(gridsolve_solvers PUBLIC gridsolve_cpu gridsolve_cuda)

add_subdirectory(mpi)
add_subdirectory(study)
