find_package(ZLIB REQUIRED)

gridsolve_library(gridsolve_files gridsolve_core gridsolve_text ZLIB::ZLIB)
