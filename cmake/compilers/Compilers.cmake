# polygpu-nvcc and polygpu-hipcc, and what they need in the package's folder compilers/. Install.cmake includes this.
add_custom_target(polygpu-compilers ALL)
add_dependencies(polygpu-compilers polygpu polygpu-nvcc polygpu-hipcc)

set(compilers_dir "${own_dir}/compilers")
set(compilers "${staging}/compilers")
file(REMOVE_RECURSE "${compilers}")

set(hip_version 6.2.0) # That of dialects/hip.
if(platform MATCHES "^hip")
  set(hip_version ${POLYGPU_HIP_VERSION})
endif()
set(architectures ${device_architectures})
if(platform STREQUAL "sim")
  set(architectures 90)
endif()

# The vendors' folders that no compiler searches by itself.
set(vendor_headers "")
set(vendor_libraries "")
if(platform MATCHES "^hip" AND NOT POLYGPU_ROCM_ROOT STREQUAL "/usr")
  list(APPEND vendor_headers "${POLYGPU_ROCM_ROOT}/include")
endif()
if(platform STREQUAL "hip" AND NOT POLYGPU_ROCM_ROOT STREQUAL "/usr")
  list(APPEND vendor_libraries "${rocm_library_dir}")
elseif(language STREQUAL "CUDA" AND NOT CUDAToolkit_BIN_DIR STREQUAL "/usr/bin")
  list(APPEND vendor_headers ${CUDAToolkit_INCLUDE_DIRS})
  list(APPEND vendor_libraries "${CUDAToolkit_LIBRARY_DIR}")
endif()

include("${CMAKE_CURRENT_LIST_DIR}/Runtime.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Toolkits.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Settings.cmake")

install(DIRECTORY "${compilers}" DESTINATION "${own_dir}" USE_SOURCE_PERMISSIONS)
foreach(name IN ITEMS cuda rocm toolchain.cmake)
  polygpu_install_link("${CMAKE_INSTALL_DATADIR}/polygpu/${name}" "${compilers_dir}/${name}")
endforeach()
