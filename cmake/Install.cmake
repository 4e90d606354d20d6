# The package can be moved, but expects the vendor's toolkit where it was. What differs between backends lies in
# lib/polygpu/<flavour>, so that they can share a prefix. bin/ and polygpu.pc are those of the last one installed.
include(CMakePackageConfigHelpers)

get_property(platform GLOBAL PROPERTY POLYGPU_PLATFORM)
set(flavour ${platform})
if(POLYGPU_CHECK)
  set(flavour check)
endif()
set(own_dir "${CMAKE_INSTALL_LIBDIR}/polygpu/${flavour}")
set(own_programs_dir "${own_dir}/bin")
set(dialects_dir "${CMAKE_INSTALL_DATADIR}/polygpu/dialects")
set(staging "${PROJECT_BINARY_DIR}/package")

# ---- Files

install(TARGETS polygpu EXPORT polygpu DESTINATION "${own_dir}" INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}" "${own_dir}/include")
foreach(headers IN ITEMS include backends/common/include ${compat_headers})
  install(DIRECTORY ${headers}/ TYPE INCLUDE)
endforeach()
install(DIRECTORY backends/${POLYGPU_BACKEND}/include DESTINATION "${own_dir}")
if(platform STREQUAL "sim") # For POLYGPU_VERIFY.
  foreach(vendor IN ITEMS cuda hip)
    install(DIRECTORY backends/${vendor}/include DESTINATION "${own_dir}/verify/${vendor}")
  endforeach()
  install(FILES backends/hip/FindRocm.cmake cmake/verify_launcher.sh DESTINATION "${own_dir}/cmake")
endif()
if(cccl_parts) # A copy, so that the package needs no toolkit.
  foreach(part IN LISTS cccl_parts)
    cmake_path(GET part FILENAME name)
    install(DIRECTORY "${part}/" DESTINATION "${own_dir}/cccl/${name}" MESSAGE_NEVER)
  endforeach()
elseif(platform STREQUAL "sim")
  install(DIRECTORY "${staging}/cccl" DESTINATION "${own_dir}")
endif()
get_property(forwarders GLOBAL PROPERTY POLYGPU_FORWARDERS)
install(DIRECTORY src/compat/dialects/ "${forwarders}/" DESTINATION "${dialects_dir}")
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

# polygpu_install_link(<link> <its target>), both within the prefix. There is no link to what was not built.
function(polygpu_install_link link target)
  cmake_path(GET link PARENT_PATH folder)
  cmake_path(RELATIVE_PATH target BASE_DIRECTORY "${folder}" OUTPUT_VARIABLE relative_target)
  file(MAKE_DIRECTORY "${staging}/${folder}")
  file(CREATE_LINK "${relative_target}" "${staging}/${link}" SYMBOLIC)
  install(CODE "
    if(EXISTS \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${target}\")
      file(INSTALL \"${staging}/${link}\" DESTINATION \"\${CMAKE_INSTALL_PREFIX}/${folder}\")
    endif()")
endfunction()

set(library libpolygpu.a)
if(BUILD_SHARED_LIBS)
  set(library libpolygpu.so)
endif()
polygpu_install_link("${CMAKE_INSTALL_LIBDIR}/${library}" "${own_dir}/${library}")

get_property(language GLOBAL PROPERTY POLYGPU_DEVICE_LANGUAGE)
set(device_compiler "${CMAKE_${language}_COMPILER}")
set(device_architectures "${CMAKE_${language}_ARCHITECTURES}")
include(cmake/compilers/Compilers.cmake)

foreach(program IN ITEMS gpu-info gpu-info-mpi matmul matmul-mpi polygpu-bench polygpu-hipcc polygpu-nvcc polygpu-port polygpu-ptx polygpu-rewrite)
  if(NOT TARGET ${program})
    continue()
  endif()
  set_property(TARGET ${program} PROPERTY INSTALL_RPATH "$ORIGIN/..")
  set_property(TARGET ${program} PROPERTY INSTALL_RPATH_USE_LINK_PATH TRUE)
  # Optional, since tools/run builds only some.
  install(TARGETS ${program} DESTINATION "${own_programs_dir}" OPTIONAL)
  if(NOT program MATCHES "-(mpi|ptx|rewrite)$")
    polygpu_install_link("${CMAKE_INSTALL_BINDIR}/${program}" "${own_programs_dir}/${program}")
  endif()
endforeach()

# ---- For find_package

get_property(scripts GLOBAL PROPERTY POLYGPU_LANGUAGE_SCRIPTS)
list(TRANSFORM scripts REPLACE ".*/" "" OUTPUT_VARIABLE script_names)
set(needs_boost FALSE)
if(platform STREQUAL "sim" AND TARGET Boost::context AND NOT BUILD_SHARED_LIBS)
  set(needs_boost TRUE)
endif()

install(EXPORT polygpu NAMESPACE polygpu:: FILE targets.cmake DESTINATION "${own_dir}/cmake")
if(TARGET polygpu_mpi)
  install(TARGETS polygpu_mpi EXPORT polygpu-mpi DESTINATION "${own_dir}" OPTIONAL)
  install(EXPORT polygpu-mpi NAMESPACE polygpu:: FILE mpi-targets.cmake DESTINATION "${own_dir}/cmake")
endif()
configure_package_config_file(cmake/flavour.cmake.in "${staging}/flavour.cmake" INSTALL_DESTINATION "${own_dir}/cmake"
  PATH_VARS dialects_dir own_dir own_programs_dir)
write_basic_package_version_file("${staging}/polygpu-config-version.cmake" COMPATIBILITY AnyNewerVersion)
install(FILES tools/compiler/flags.json DESTINATION "${own_dir}")
install(FILES cmake/AddSources.cmake cmake/Flags.cmake cmake/Porting.cmake cmake/Verify.cmake cmake/hip_attributes.sh
  cmake/hip_launcher.sh ${scripts} "${staging}/flavour.cmake" DESTINATION "${own_dir}/cmake")
install(FILES cmake/polygpu-config.cmake "${staging}/polygpu-config-version.cmake" DESTINATION "${CMAKE_INSTALL_LIBDIR}/cmake/polygpu")

# ---- For pkg-config, whose users may link with a C compiler

set(pc_dir "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
file(RELATIVE_PATH pc_to_prefix "/${pc_dir}" /)
if(BUILD_SHARED_LIBS)
  set(pc_libraries "-Wl,-rpath,\${libdir}")
else()
  set(pc_libraries "-lstdc++ -lm -ldl -pthread")
  if(needs_boost)
    string(PREPEND pc_libraries "$<TARGET_LINKER_FILE:Boost::context> ")
  elseif(platform STREQUAL "hip")
    string(PREPEND pc_libraries "${POLYGPU_HIP_LIBRARY} -Wl,-rpath,${rocm_library_dir} ")
  elseif(NOT platform STREQUAL "sim")
    string(PREPEND pc_libraries "$<TARGET_LINKER_FILE:${cuda_runtime}> -lrt ")
  endif()
endif()
configure_file(cmake/polygpu.pc.in "${staging}/polygpu.pc.in" @ONLY)
file(GENERATE OUTPUT "${staging}/$<CONFIG>/polygpu.pc" INPUT "${staging}/polygpu.pc.in" TARGET polygpu)
install(FILES "${staging}/$<CONFIG>/polygpu.pc" DESTINATION "${pc_dir}" RENAME polygpu-${flavour}.pc)
polygpu_install_link("${pc_dir}/polygpu.pc" "${pc_dir}/polygpu-${flavour}.pc")

# ---- For CPack

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_PACKAGE_NAME polygpu-${flavour})
  set(CPACK_PACKAGE_VENDOR "The polygpu developers")
  set(CPACK_PACKAGE_CONTACT "The polygpu developers")
  set(CPACK_PACKAGE_DESCRIPTION "A C++20 library for programs that use several GPUs, built for ${flavour}.")
  set(CPACK_PROJECT_CONFIG_FILE "${PROJECT_SOURCE_DIR}/cmake/PackageOptions.cmake")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6, libstdc++6")
  if(needs_boost)
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libboost-context-dev")
  endif()
  include(CPack)
endif()
