cmake_minimum_required(VERSION 3.25)
project(gridsolve VERSION 0.1.0 DESCRIPTION "Steady diffusion on a 2D grid" LANGUAGES C CXX)

option(GRIDSOLVE_TESTS "Build the tests" ON)
option(GRIDSOLVE_WERROR "Treat compiler warnings as errors" OFF)
set(GRIDSOLVE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
if(CMAKE_CUDA_COMPILER)
  option(GRIDSOLVE_CUDA "Build the CUDA back end" ON)
endif()
if(GRIDSOLVE_CUDA)
  # Machine code for the A100 and the H100, and PTX that the driver compiles for any other card.
  set(CMAKE_CUDA_ARCHITECTURES "75-virtual;80-real;90" CACHE STRING "GPU architectures")
  enable_language(CUDA)
  # CMake 3.25.1 does not know that nvcc has C++20.
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA_STANDARD 20)
  set(CMAKE_CUDA_EXTENSIONS OFF)
  find_package(CUDAToolkit 12 REQUIRED)
endif()

find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(fmt REQUIRED)

# What every target shares. Contraction stays off so that all paths round alike.
add_library(gridsolve_common INTERFACE)
target_include_directories(gridsolve_common INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(gridsolve_common INTERFACE OpenMP::OpenMP_CXX fmt::fmt)
set(cxx_flags -ffp-contract=off -fno-math-errno -Wall -Wextra)
if(GRIDSOLVE_WERROR)
  list(APPEND cxx_flags -Werror)
endif()
if(GRIDSOLVE_SANITIZE)
  list(APPEND cxx_flags -fsanitize=${GRIDSOLVE_SANITIZE} -fno-sanitize-recover=all)
  target_link_options(gridsolve_common INTERFACE -fsanitize=${GRIDSOLVE_SANITIZE})
endif()
target_compile_options(gridsolve_common INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${cxx_flags}>")

# A static library of the .cpp files in the calling folder. Further arguments are what it links to.
function(gridsolve_library name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC gridsolve_common ${ARGN})
endfunction()

add_subdirectory(solvers)
add_subdirectory(io)
add_subdirectory(app)
include(cmake/package.cmake)

if(GRIDSOLVE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
