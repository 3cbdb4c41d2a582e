find_package(PNG REQUIRED)

gridsolve_test(picture_test gridsolve_picture gridsolve_direct_solve PNG::PNG)
