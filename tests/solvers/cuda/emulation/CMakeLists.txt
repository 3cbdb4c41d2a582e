get_property(back_end GLOBAL PROPERTY GRIDSOLVE_CUDA_SOURCES)
set_source_files_properties(${back_end} PROPERTIES LANGUAGE CXX)
add_library(gridsolve_cuda_emulation_objects OBJECT runtime.cpp threads.cpp ${back_end})
target_include_directories(gridsolve_cuda_emulation_objects BEFORE PUBLIC include)
target_link_libraries(gridsolve_cuda_emulation_objects PUBLIC gridsolve_core)
# Kernels give shared memory whatever type they need, and carry pragmas meant for nvcc.
target_compile_options(gridsolve_cuda_emulation_objects PRIVATE -O1 -fno-strict-aliasing -Wno-unknown-pragmas)

# Object files take precedence over archives, so this replaces gridsolve_cuda wherever both are linked.
add_library(gridsolve_cuda_emulated INTERFACE)
target_link_libraries(gridsolve_cuda_emulated INTERFACE $<TARGET_OBJECTS:gridsolve_cuda_emulation_objects>
                                                        gridsolve_cuda_emulation_objects)
