add_subdirectory(text)
add_subdirectory(hdf5)
