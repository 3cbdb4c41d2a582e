find_package(hwy REQUIRED)

# Highway as all kernels use it. Targets that add nothing to their neighbours are left out, for build time, and
# so are those whose vectors have no size at compile time.
set(GRIDSOLVE_SKIPPED_SIMD "HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV" CACHE STRING
    "Highway targets not to compile")
add_library(gridsolve_highway INTERFACE)
target_link_libraries(gridsolve_highway INTERFACE hwy::hwy)
target_compile_definitions(gridsolve_highway INTERFACE
  HWY_COMPILE_ALL_ATTAINABLE HWY_BROKEN_EMU128=1 "HWY_DISABLED_TARGETS=(${GRIDSOLVE_SKIPPED_SIMD})")

gridsolve_library(gridsolve_cpu gridsolve_core gridsolve_highway)
file(GLOB kernels CONFIGURE_DEPENDS simd/*.cpp)
target_sources(gridsolve_cpu PRIVATE ${kernels})
# The kernels are vectorised and unrolled by hand; -O3 would only triple their build time.
set_source_files_properties(${kernels} PROPERTIES COMPILE_OPTIONS
  "$<$<CONFIG:Release>:-O2>;-fno-tree-vectorize;-Wno-missing-field-initializers")
# Multigrid need not round as other back ends do, and its formulas branch on what is fixed along a row.
set_property(SOURCE simd/multigrid_rows.cpp APPEND PROPERTY COMPILE_OPTIONS
  -ffp-contract=fast "$<$<CXX_COMPILER_ID:GNU>:-funswitch-loops;--param=max-unswitch-insns=200>")
