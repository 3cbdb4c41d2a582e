# Debian's shared HDF5 loads curl and some thirty more libraries, which costs every run 10 ms. The static one,
# where there is one, needs none of them once --as-needed has dropped them.
set(HDF5_USE_STATIC_LIBRARIES ON)
find_package(HDF5 REQUIRED COMPONENTS C HL)

gridsolve_library(gridsolve_hdf5 ${HDF5_C_HL_LIBRARIES} ${HDF5_C_LIBRARIES})
target_include_directories(gridsolve_hdf5 SYSTEM PUBLIC ${HDF5_C_INCLUDE_DIRS})
target_link_options(gridsolve_hdf5 INTERFACE LINKER:--as-needed)
