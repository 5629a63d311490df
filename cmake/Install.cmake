# `cmake --install`: the program, the library, its public headers and a package for find_package.
# A wheel holds only what python/CMakeLists.txt installs.
if(SKBUILD)
  return()
endif()
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set_target_properties(evenhand_program PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
if(EVENHAND_PYARROW_DIR)
  set_target_properties(evenhand_program PROPERTIES INSTALL_RPATH ${EVENHAND_PYARROW_DIR})
endif()
install(TARGETS evenhand_program)
install(TARGETS evenhand EXPORT evenhandTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/evenhand TYPE INCLUDE)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/evenhand)
get_target_property(arrow_libraries evenhand_arrow INTERFACE_LINK_LIBRARIES)
configure_package_config_file(cmake/evenhandConfig.cmake.in evenhandConfig.cmake
  INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(evenhandConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT evenhandTargets NAMESPACE evenhand:: DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/evenhandConfig.cmake
              ${PROJECT_BINARY_DIR}/evenhandConfigVersion.cmake DESTINATION ${package_folder})
