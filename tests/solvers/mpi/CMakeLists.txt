if(NOT GRIDSOLVE_MPI)
  return()
endif()

# Rank 0 runs the tests and the others follow it, so each rank count costs one launch.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(mpi_test ${sources})
target_link_libraries(mpi_test PRIVATE gridsolve_cuda_emulated gridsolve_discrete gridsolve_mpi
  gridsolve_problems gridsolve_reference GTest::gmock)
target_compile_options(mpi_test PRIVATE -O1)
foreach(ranks 1 2 3 4 6)
  add_test(NAME mpi_test_${ranks}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/launch.sh ${ranks} $<TARGET_FILE:mpi_test> --gtest_brief=1)
  set_tests_properties(mpi_test_${ranks} PROPERTIES TIMEOUT 600)
endforeach()
