# compilers/cuda and compilers/rocm, which are laid out as the vendors' toolkits are. They share include/ and lib/.

# add_link(<path in compilers/> <its target>)
function(add_link path target)
  cmake_path(GET path PARENT_PATH folder)
  file(MAKE_DIRECTORY "${compilers}/${folder}")
  file(CREATE_LINK "${target}" "${compilers}/${path}" SYMBOLIC)
endfunction()

# Links all that the vendors' folders have and ours lacks.
function(link_missing_entries folder)
  foreach(theirs IN LISTS ARGN)
    file(GLOB entries RELATIVE "${theirs}" "${theirs}/*")
    foreach(entry IN LISTS entries)
      set(ours "${compilers}/${folder}/${entry}")
      if(NOT EXISTS "${ours}" AND NOT IS_SYMLINK "${ours}")
        set(target "${theirs}/${entry}")
        cmake_path(IS_PREFIX staging "${target}" is_in_package)
        if(is_in_package)
          cmake_path(RELATIVE_PATH target BASE_DIRECTORY "${compilers}/${folder}")
        endif()
        add_link("${folder}/${entry}" "${target}")
      elseif(IS_DIRECTORY "${ours}" AND NOT IS_SYMLINK "${ours}")
        link_missing_entries("${folder}/${entry}" "${theirs}/${entry}")
      endif()
    endforeach()
  endforeach()
endfunction()

# ---- Headers. A host compiler may get this one folder and no option, so each header brings the definitions along.

polygpu_read_flags(host library ported_program LANGUAGE CXX)
get_target_property(found_definitions polygpu::porting INTERFACE_COMPILE_DEFINITIONS)
list(FILTER found_definitions INCLUDE REGEX "^POLYGPU_PORT_HAS_")
set(definitions "#pragma once\n\n#if defined(__cplusplus) && __cplusplus < 201402L\n")
string(APPEND definitions "#error \"polygpu's CUDA and HIP headers need C++14 or later\"\n#endif\n")
foreach(definition IN LISTS host_definitions found_definitions)
  string(REGEX MATCH "^([^=]+)=?(.*)" ignored "${definition}")
  string(APPEND definitions "#ifndef ${CMAKE_MATCH_1}\n#define ${CMAKE_MATCH_1} ${CMAKE_MATCH_2}\n#endif\n")
endforeach()
if(platform STREQUAL "hip") # Or a build with -Werror would fail on each error that CUDA lets it ignore.
  string(APPEND definitions "#pragma GCC diagnostic ignored \"-Wunused-result\"\n")
endif()
file(WRITE "${compilers}/include/polygpu/port/definitions.h" "${definitions}")

list(FILTER host_include_directories EXCLUDE REGEX "/cccl$")
foreach(folder IN LISTS host_include_directories)
  cmake_path(GET folder FILENAME dialect)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${folder}" "${folder}/*")
  if(dialect STREQUAL "rocm") # The others add to ROCm's headers of the same names.
    list(FILTER headers INCLUDE REGEX "^cub/")
  endif()
  foreach(header IN LISTS headers)
    file(WRITE "${compilers}/include/${header}"
      "#pragma GCC system_header\n#include <polygpu/port/definitions.h>\n#include <polygpu/dialects/${dialect}/${header}>\n")
  endforeach()
endforeach()
link_missing_entries(include ${vendor_headers})
if(platform STREQUAL "sim") # In the places of both CUDA 12 and CUDA 13.
  link_missing_entries(include "${staging}/cccl")
  add_link(include/cccl ../../cccl)
endif()
if(cccl_packages)
  foreach(name IN ITEMS cccl cub libcudacxx thrust)
    install(DIRECTORY "${cccl_packages}/${name}" DESTINATION "${compilers_dir}/lib/cmake" OPTIONAL)
  endforeach()
endif()
install(DIRECTORY src/compat/dialects/ "${forwarders}/" DESTINATION "${compilers_dir}/include/polygpu/dialects")
foreach(headers IN ITEMS include backends/common/include backends/${POLYGPU_BACKEND}/include ${compat_headers})
  install(DIRECTORY ${headers}/ DESTINATION "${compilers_dir}/include")
endforeach()

# ---- Libraries

# Builds take all of CUDA's for granted, and one target that names a missing one would keep CMake from building any.
# A file that uses a library which polygpu lacks fails at its #include.
set(cuda_libraries libcuda.so libcudadevrt.a libnvptxcompiler_static.a libculibos.a libnvidia-ml.so libnvToolsExt.so libnvvm.so)
foreach(name IN ITEMS cudart cublas cublasLt cufft cufftw curand cusolver cusparse nvJitLink nvjpeg nvrtc nvrtc-builtins
    nppc nppial nppicc nppidei nppif nppig nppim nppist nppisu nppitc npps)
  list(APPEND cuda_libraries lib${name}.so lib${name}_static.a)
endforeach()
set(rocm_libraries libamdhip64.so libhipblas.so libroctx64.so librocprofiler-sdk-roctx.so)
if(NOT platform STREQUAL "hip")
  foreach(name IN ITEMS hipblaslt hipfft hiprand hiprtc hipsparse rocblas rocfft rocrand rocsparse)
    list(APPEND rocm_libraries lib${name}.so)
  endforeach()
endif()
string(REGEX MATCH COLLECTIVES has_collectives "${found_definitions}")
if(has_collectives)
  list(APPEND cuda_libraries libnccl.so)
  list(APPEND rocm_libraries librccl.so)
endif()
if(language STREQUAL "CUDA")
  set(cuda_libraries "")
endif()
foreach(name IN LISTS cuda_libraries rocm_libraries)
  file(WRITE "${compilers}/lib/${name}" "/* A linker script: polygpu stands in for this library. */\n${runtime_script}")
endforeach()
if(BUILD_SHARED_LIBS)
  add_link(lib/${library} ../../${library}) # For LD_LIBRARY_PATH.
endif()

# ---- CUDA_HOME

if(language STREQUAL "CUDA")
  cmake_path(GET CUDAToolkit_BIN_DIR PARENT_PATH cuda_home)
  add_link(cuda "${cuda_home}")
else()
  add_link(cuda/bin/nvcc ../../../bin/polygpu-nvcc)
  add_link(cuda/include ../include)
  add_link(cuda/lib64 ../lib)
  add_link(cuda/lib ../lib)
  foreach(name IN ITEMS libcuda.so libnvidia-ml.so)
    file(WRITE "${compilers}/lib/stubs/${name}" "INPUT(../${name})\n")
  endforeach()
  add_link(cuda/nvvm/lib64 ../../lib)
  file(WRITE "${compilers}/cuda/nvvm/include/nvvm.h" "#error \"libNVVM is not supported: only NVIDIA's toolkit has it\"\n")
  file(MAKE_DIRECTORY "${compilers}/cuda/nvvm/libdevice") # By which CMake knows a toolkit.
  file(WRITE "${compilers}/cuda/version.json" [[{"cuda": {"name": "polygpu", "version": "12.0.0"}}]] "\n")
endif()

# ---- ROCM_PATH

foreach(name IN ITEMS hipcc amdclang++)
  add_link(rocm/bin/${name} ../../../bin/polygpu-hipcc)
endforeach()
foreach(name IN ITEMS amdclang++ clang++)
  add_link(rocm/llvm/bin/${name} ../../../../bin/polygpu-hipcc)
endforeach()
add_link(rocm/include ../include)
add_link(rocm/lib ../lib)
foreach(folder IN ITEMS bin include lib)
  add_link(rocm/hip/${folder} ../${folder}) # Where older Makefiles look.
endforeach()
file(WRITE "${compilers}/rocm/.info/version" "${hip_version}\n")

set(amd_architectures gfx942) # What a build is told that it has. Only the hip backend on AMD heeds it.
if(platform STREQUAL "hip")
  set(amd_architectures ${architectures})
endif()
# What a host file needs if it gets HIP's own headers, which bring nothing of ours along.
list(TRANSFORM host_definitions PREPEND -D OUTPUT_VARIABLE platform_options)
list(APPEND platform_options ${host_options})
list(FILTER platform_options INCLUDE REGEX "^-D__HIP_PLATFORM_|^-include")
list(JOIN platform_options " " platform_line)
foreach(script IN ITEMS hipconfig rocm_agent_enumerator)
  configure_file("${CMAKE_CURRENT_LIST_DIR}/${script}.sh.in" "${compilers}/rocm/bin/${script}" @ONLY)
endforeach()

function(add_rocm_package name template)
  set(stem "${compilers}/lib/cmake/${name}/${name}-config")
  configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${template}-config.cmake.in" "${stem}.cmake" @ONLY)
  write_basic_package_version_file("${stem}-version.cmake" VERSION ${hip_version} COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
endfunction()
add_rocm_package(hip hip)
add_rocm_package(hip-lang hip-lang)
set(target hiprtc::hiprtc)
add_rocm_package(hiprtc library)

# ROCm's libraries are installed one by one, and builds ask for them, so only those that carry over are here. One
# such as rocBLAS always comes with its hip form. On AMD GPUs they are all the vendor's.
set(rocm_targets "")
if(NOT platform STREQUAL "hip")
  set(rocm_targets roc::hipblas roc::hipblaslt roc::rocblas hip::hipfft roc::rocfft hip::hiprand roc::rocrand
    roc::hipsparse roc::rocsparse rocprofiler-sdk-roctx::rocprofiler-sdk-roctx)
  if(cccl_parts OR language STREQUAL "CUDA")
    list(APPEND rocm_targets hip::hipcub roc::rocthrust)
  endif()
  if(has_collectives)
    list(APPEND rocm_targets roc::rccl)
  endif()
endif()
foreach(target IN LISTS rocm_targets)
  string(REGEX REPLACE ".*::" "" name ${target})
  add_rocm_package(${name} library)
endforeach()
link_missing_entries(lib ${vendor_libraries})
if(platform STREQUAL "hip" AND NOT POLYGPU_ROCM_ROOT STREQUAL "/usr")
  link_missing_entries(rocm/bin "${POLYGPU_ROCM_ROOT}/bin")
endif()

# ---- For CMake

add_link(c++ ../bin/polygpu-hipcc)
configure_file("${CMAKE_CURRENT_LIST_DIR}/toolchain.cmake.in" "${compilers}/toolchain.cmake" @ONLY)
