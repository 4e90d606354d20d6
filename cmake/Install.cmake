# The package for find_package(polygpu). It can be moved, but expects the vendor's toolkit where it was.
include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/polygpu")
set(dialects_dir "${CMAKE_INSTALL_DATADIR}/polygpu/dialects")
get_property(platform GLOBAL PROPERTY POLYGPU_PLATFORM)
get_property(language GLOBAL PROPERTY POLYGPU_DEVICE_LANGUAGE)
get_property(scripts GLOBAL PROPERTY POLYGPU_LANGUAGE_SCRIPTS)
list(TRANSFORM scripts REPLACE ".*/" "" OUTPUT_VARIABLE script_names)
set(device_compiler "${CMAKE_${language}_COMPILER}")
set(device_architectures "${CMAKE_${language}_ARCHITECTURES}")
set(needs_boost FALSE)
if(platform STREQUAL "sim" AND TARGET Boost::context)
  set(needs_boost TRUE)
endif()

install(TARGETS polygpu EXPORT polygpu INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(EXPORT polygpu NAMESPACE polygpu:: FILE polygpu-targets.cmake DESTINATION "${package_dir}")
if(TARGET polygpu_mpi)
  install(TARGETS polygpu_mpi EXPORT polygpu-mpi OPTIONAL)
  install(EXPORT polygpu-mpi NAMESPACE polygpu:: FILE polygpu-mpi-targets.cmake DESTINATION "${package_dir}")
endif()
install(DIRECTORY include/ backends/common/include/ backends/port/include/ backends/${POLYGPU_BACKEND}/include/ TYPE INCLUDE)
install(DIRECTORY backends/port/cuda backends/port/hip DESTINATION "${dialects_dir}")
foreach(program IN ITEMS gpu-info matmul matmul-mpi polygpu-bench polygpu-port polygpu-rewrite)
  if(TARGET ${program})
    # Optional, since tools/run builds only some.
    install(TARGETS ${program} OPTIONAL)
  endif()
endforeach()

configure_package_config_file(cmake/polygpu-config.cmake.in polygpu-config.cmake
  INSTALL_DESTINATION "${package_dir}" PATH_VARS dialects_dir CMAKE_INSTALL_BINDIR)
write_basic_package_version_file(polygpu-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/AddSources.cmake cmake/Porting.cmake ${scripts}
  "${PROJECT_BINARY_DIR}/polygpu-config.cmake" "${PROJECT_BINARY_DIR}/polygpu-config-version.cmake" DESTINATION "${package_dir}")
