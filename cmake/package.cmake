# What `cmake --install` installs, and the two packages that `cpack` makes of it.
include(GNUInstallDirs)
set(data ${CMAKE_INSTALL_DATADIR}/gridsolve)

# Otherwise CMake pads the built program's RPATH with an empty entry, and libraries load from the current folder.
set_target_properties(gridsolve PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS gridsolve)
install(DIRECTORY configs DESTINATION ${data})
# The other scripts work on a checkout.
install(PROGRAMS scripts/sweep.sh scripts/plot.py DESTINATION ${data}/scripts)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The gridsolve authors")
set(CPACK_PACKAGE_DESCRIPTION
    "Solves diffusion problems by multigrid or relaxation, on a choice of memory layouts, and writes HDF5.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS python3-matplotlib)
include(CPack)
