# The tests compile these same files for the host.
file(GLOB cuda_sources CONFIGURE_DEPENDS *.cpp *.cu)
list(FILTER cuda_sources EXCLUDE REGEX "absent\\.cpp$")
set_property(GLOBAL PROPERTY GRIDSOLVE_CUDA_SOURCES ${cuda_sources})

if(GRIDSOLVE_CUDA)
  add_library(gridsolve_cuda STATIC ${cuda_sources})
  target_link_libraries(gridsolve_cuda PRIVATE CUDA::cudart_static)
  # Without contraction the GPU rounds as the CPU does.
  set(flags --fmad=false --expt-relaxed-constexpr -Xcompiler=-ffp-contract=off -Xfatbin=-compress-all)
  # ptxas warns of any spill, which GRIDSOLVE_WERROR turns into a failed build.
  list(APPEND flags -Xptxas=--warn-on-spills $<$<BOOL:${GRIDSOLVE_WERROR}>:--Werror=all-warnings>)
  target_compile_options(gridsolve_cuda PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${flags}>")
else()
  add_library(gridsolve_cuda STATIC absent.cpp)
endif()
target_link_libraries(gridsolve_cuda PUBLIC gridsolve_core)
