find_package(nlohmann_json REQUIRED)

gridsolve_library(gridsolve_table gridsolve_config gridsolve_result gridsolve_study nlohmann_json::nlohmann_json)
# The JSON library is slow to optimise, and has little to do.
set_source_files_properties(json.cpp PROPERTIES COMPILE_OPTIONS -O1)
