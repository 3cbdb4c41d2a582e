# Debian's shared HDF5 loads curl and some thirty more libraries, which costs every run 10 ms. The static one,
# where there is one, needs none of them once --as-needed has dropped them.
set(HDF5_USE_STATIC_LIBRARIES ON)
find_package(HDF5 REQUIRED COMPONENTS C HL)

# FindHDF5 asks h5cc what the static library needs, which fails where the build folder has a space in its path.
find_package(ZLIB REQUIRED)
find_library(SZIP_LIBRARY sz)

gridsolve_library(gridsolve_hdf5 ${HDF5_C_HL_LIBRARIES} ${HDF5_C_LIBRARIES} ZLIB::ZLIB
                  $<$<BOOL:${SZIP_LIBRARY}>:${SZIP_LIBRARY}>)
target_include_directories(gridsolve_hdf5 SYSTEM PUBLIC ${HDF5_C_INCLUDE_DIRS})
target_link_options(gridsolve_hdf5 INTERFACE LINKER:--as-needed)
