gridsolve_test(mpirun_test gridsolve_sandbox)
target_compile_definitions(mpirun_test PRIVATE GRIDSOLVE_MPI=$<BOOL:${GRIDSOLVE_MPI}>)
