# The programs that gridsolve is measured against, each built for this very processor.
cmake_minimum_required(VERSION 3.25)
project(gridsolve_peers LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(MPI_CXX_SKIP_MPICXX ON)
add_compile_options(-O3 -march=native -Wall -Wextra)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_compile_options(-mprefer-vector-width=512)
endif()

find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(MPI REQUIRED COMPONENTS CXX)
find_path(HYPRE_INCLUDE HYPRE.h PATH_SUFFIXES hypre REQUIRED)

foreach(peer plain diamond fftw hypre)
  add_executable(${peer} ${peer}.cpp)
  target_link_libraries(${peer} PRIVATE OpenMP::OpenMP_CXX)
endforeach()
target_link_libraries(fftw PRIVATE fftw3_omp fftw3)
target_link_libraries(hypre PRIVATE HYPRE MPI::MPI_CXX)
target_include_directories(hypre SYSTEM PRIVATE ${HYPRE_INCLUDE})
