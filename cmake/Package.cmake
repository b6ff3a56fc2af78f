# What an installation holds besides the programs. The build tree gets the CMake package too.

include(CMakePackageConfigHelpers)

set(package_directory ${PROJECT_BINARY_DIR}/lib/cmake/warpsan)
configure_file(cmake/package/warpsanConfig.cmake ${package_directory}/warpsanConfig.cmake COPYONLY)
write_basic_package_version_file(${package_directory}/warpsanConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(DIRECTORY ${package_directory} DESTINATION lib/cmake COMPONENT warpsan)

install(FILES host/cli/completion_loader.bash
  DESTINATION share/bash-completion/completions RENAME warpsan COMPONENT warpsan)
install(FILES CHANGELOG.md README.md DESTINATION share/doc/warpsan COMPONENT warpsan)
install(DIRECTORY docs DESTINATION share/doc/warpsan COMPONENT warpsan)
