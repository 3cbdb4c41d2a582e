find_package(PNG REQUIRED)

gridsolve_library(gridsolve_fields gridsolve_core gridsolve_result gridsolve_text)
target_link_libraries(gridsolve_fields PRIVATE PNG::PNG)
