find_package(muparser REQUIRED)

gridsolve_library(gridsolve_expression gridsolve_text muparser::muparser)
