# NVIDIA's CCCL (Thrust, CUB and libcu++) for the simulator. It sets the global property POLYGPU_CCCL to a folder that
# has those headers and no others, since a toolkit keeps them among CUDA's own. Without CCCL, its commonest headers
# say how to get it.
cmake_policy(VERSION 3.22)
option(POLYGPU_WITH_CCCL "Give the simulator NVIDIA's Thrust, CUB and libcu++" ON)
set(POLYGPU_CCCL_ROOT "" CACHE PATH "Where CCCL is installed, or its checkout. If empty, it is looked for, or else downloaded.")

set(cccl "${PROJECT_BINARY_DIR}/package/cccl")
set_property(GLOBAL PROPERTY POLYGPU_CCCL "${cccl}")

# Sets the variable to the folder of the headers, unless that fails: polygpu is of use without them.
function(download_cccl folder_variable)
  set(package cccl-2.8.5-h616ed26_1) # The last of CUDA 12, which is what the simulator claims to be.
  set(download "${PROJECT_BINARY_DIR}/_deps/${package}")
  if(NOT EXISTS "${download}/include")
    message(STATUS "Downloading ${package} from conda-forge (offline: set POLYGPU_CCCL_ROOT, or POLYGPU_WITH_CCCL=OFF)")
    file(DOWNLOAD "https://conda.anaconda.org/conda-forge/linux-64/${package}.conda" "${download}/package.zip"
      STATUS status TLS_VERIFY ON INACTIVITY_TIMEOUT 20 TIMEOUT 120)
    set(digest none)
    if(EXISTS "${download}/package.zip")
      file(SHA256 "${download}/package.zip" digest)
    endif()
    if(NOT digest STREQUAL 1e969f46ba5d81685dcfb74320a61a4fc8eb776e6955c600730dbb7c78556563)
      message(WARNING "The simulator will lack Thrust, CUB and libcu++: the download failed, or gave another file (${status})")
      return()
    endif()
    file(ARCHIVE_EXTRACT INPUT "${download}/package.zip" DESTINATION "${download}")
    file(ARCHIVE_EXTRACT INPUT "${download}/pkg-${package}.tar.zst" DESTINATION "${download}")
  endif()
  set(${folder_variable} "${download}" PARENT_SCOPE)
endfunction()

# Sets cccl_parts to the folders of the headers, if one of the roots has them: as a toolkit, a package or a checkout.
# Where CCCL has been installed, cccl_packages is the folder of its files for find_package.
function(find_cccl)
  find_path(found_cuda cuda/std/detail/__config PATHS ${ARGN} PATH_SUFFIXES include/cccl include libcudacxx/include
    NO_DEFAULT_PATH NO_CACHE)
  find_path(found_thrust thrust/version.h PATHS "${found_cuda}" "${found_cuda}/../../thrust" NO_DEFAULT_PATH NO_CACHE)
  # CUB has had this header since its release 2.
  find_path(found_cub cub/detail/detect_cuda_runtime.cuh PATHS "${found_cuda}" "${found_cuda}/../../cub"
    NO_DEFAULT_PATH NO_CACHE)
  if(found_cuda AND found_thrust AND found_cub)
    set(cccl_parts "${found_cuda}/cuda" "${found_cuda}/nv" "${found_thrust}/thrust" "${found_cub}/cub" PARENT_SCOPE)
    find_path(found_packages thrust/thrust-config.cmake PATHS "${found_thrust}/.." "${found_thrust}/../.."
      PATH_SUFFIXES lib/cmake lib64/cmake NO_DEFAULT_PATH NO_CACHE)
    if(found_thrust STREQUAL found_cuda)
      set(cccl_packages "${found_packages}" PARENT_SCOPE)
    endif()
  endif()
endfunction()

set(cccl_parts "")
set(cccl_packages "")
if(POLYGPU_WITH_CCCL AND POLYGPU_CCCL_ROOT)
  find_cccl("${POLYGPU_CCCL_ROOT}")
  if(NOT cccl_parts)
    message(FATAL_ERROR "POLYGPU_CCCL_ROOT is ${POLYGPU_CCCL_ROOT}, which does not have CCCL 2 or later")
  endif()
elseif(POLYGPU_WITH_CCCL)
  if(NOT POLYGPU_PINNED_DEPENDENCIES)
    find_cccl($ENV{CUDA_HOME} $ENV{CUDA_PATH} $ENV{CONDA_PREFIX} /usr/local/cuda /opt/cuda /usr)
  endif()
  if(NOT cccl_parts AND POLYGPU_OFFLINE_DEPENDENCIES)
    find_cccl("${POLYGPU_OFFLINE_DEPENDENCIES}/cccl")
  elseif(NOT cccl_parts)
    download_cccl(downloaded)
    find_cccl(${downloaded})
  endif()
endif()

file(REMOVE_RECURSE "${cccl}")
file(MAKE_DIRECTORY "${cccl}")
foreach(part IN LISTS cccl_parts)
  cmake_path(GET part FILENAME name)
  file(CREATE_LINK "${part}" "${cccl}/${name}" SYMBOLIC)
endforeach()
if(cccl_parts)
  list(GET cccl_parts 0 folder)
  cmake_path(GET folder PARENT_PATH folder)
  message(STATUS "Using Thrust, CUB and libcu++ from ${folder}")
  return()
endif()
foreach(header IN ITEMS cub/cub.cuh cuda/atomic thrust/device_ptr.h thrust/device_vector.h thrust/execution_policy.h thrust/host_vector.h)
  file(WRITE "${cccl}/${header}" "#error \"This polygpu was built without Thrust, CUB and libcu++: see POLYGPU_WITH_CCCL in docs/building.md\"\n")
endforeach()
