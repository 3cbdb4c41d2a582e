find_package(PNG REQUIRED)

gridsolve_test(fields_test gridsolve_fields gridsolve_sandbox PNG::PNG)
