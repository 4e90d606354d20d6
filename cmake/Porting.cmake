# What lets CUDA and HIP source build on each platform: cuda, hip, hip-nvidia or sim. The flags are in flags.json.
# The global properties POLYGPU_PLATFORM, POLYGPU_DEVICE_LANGUAGE and POLYGPU_REWRITER describe the build.
cmake_policy(VERSION 3.22)
include("${CMAKE_CURRENT_LIST_DIR}/Flags.cmake")

# The headers of the dialects that the toolchain lacks. Only polygpu_add_sources links this.
function(polygpu_define_porting_target)
  get_property(platform GLOBAL PROPERTY POLYGPU_PLATFORM)
  polygpu_read_flags(ported ported_program)
  add_library(polygpu::porting INTERFACE IMPORTED GLOBAL)
  target_link_libraries(polygpu::porting INTERFACE polygpu::polygpu)
  target_include_directories(polygpu::porting INTERFACE ${ported_include_directories})
  target_compile_definitions(polygpu::porting INTERFACE ${ported_definitions})
  target_compile_options(polygpu::porting INTERFACE ${ported_options})

  set(vendor_folder "${CUDAToolkit_LIBRARY_DIR}")
  if(platform STREQUAL "hip")
    set(vendor_folder "${POLYGPU_ROCM_ROOT}/lib")
  endif()
  foreach(name IN LISTS ported_optional_libraries)
    find_library(POLYGPU_${name}_LIBRARY ${name} HINTS "${vendor_folder}")
    if(POLYGPU_${name}_LIBRARY)
      polygpu_link_if_used("${POLYGPU_${name}_LIBRARY}")
      if(name MATCHES "^[nr]ccl$")
        target_compile_definitions(polygpu::porting INTERFACE POLYGPU_PORT_HAS_COLLECTIVES)
      endif()
    endif()
  endforeach()
  if(platform STREQUAL "hip-nvidia")
    # HIP's own headers turn a few calls into the driver's.
    polygpu_link_if_used("${CUDA_cuda_driver_LIBRARY}")
  endif()
endfunction()

# A program that does not call the library still starts on a machine without it.
function(polygpu_link_if_used library)
  target_link_libraries(polygpu::porting INTERFACE -Wl,--push-state,--as-needed "${library}" -Wl,--pop-state)
endfunction()

function(polygpu_port_source target source)
  get_property(platform GLOBAL PROPERTY POLYGPU_PLATFORM)
  get_property(rewriter GLOBAL PROPERTY POLYGPU_REWRITER)
  set(dialect cpp)
  if(source MATCHES "\\.cu$")
    set(dialect cuda)
  elseif(source MATCHES "\\.hip$")
    set(dialect hip)
  endif()
  polygpu_read_flags(device device_source DIALECT ${dialect})
  set_property(SOURCE "${source}" TARGET_DIRECTORY ${target} APPEND PROPERTY COMPILE_OPTIONS ${device_options})
  set_property(SOURCE "${source}" TARGET_DIRECTORY ${target} APPEND PROPERTY COMPILE_DEFINITIONS ${device_definitions})
  if(platform STREQUAL "sim")
    set_property(SOURCE "${source}" TARGET_DIRECTORY ${target} APPEND PROPERTY OBJECT_DEPENDS "${rewriter}")
  endif()
endfunction()

# Gives the target a set of flags where the condition, a generator expression, holds.
function(polygpu_add_flags_if condition target set_name)
  polygpu_read_flags(flags ${set_name})
  list(TRANSFORM flags_definitions PREPEND -D)
  foreach(option IN LISTS flags_definitions flags_options)
    target_compile_options(${target} PRIVATE "$<${condition}:${option}>")
  endforeach()
  foreach(option IN LISTS flags_link_options)
    target_link_options(${target} PUBLIC "$<${condition}:${option}>")
  endforeach()
endfunction()

function(polygpu_port_target target)
  get_property(platform GLOBAL PROPERTY POLYGPU_PLATFORM)
  get_property(rewriter GLOBAL PROPERTY POLYGPU_REWRITER)
  get_property(has_chosen TARGET ${target} PROPERTY CUDA_SEPARABLE_COMPILATION SET)
  if(NOT has_chosen)
    set_property(TARGET ${target} PROPERTY CUDA_SEPARABLE_COMPILATION ON)
  endif()
  set(is_separable "$<BOOL:$<TARGET_PROPERTY:${target},CUDA_SEPARABLE_COMPILATION>>")
  set(is_per_thread "$<BOOL:$<FILTER:$<TARGET_PROPERTY:COMPILE_DEFINITIONS>,INCLUDE,_API_PER_THREAD_DEFAULT_STREAM>>")
  polygpu_add_flags_if(1 ${target} ported_target)
  polygpu_add_flags_if("${is_separable}" ${target} separable)
  polygpu_add_flags_if("$<NOT:${is_separable}>" ${target} whole_program)
  polygpu_add_flags_if("${is_per_thread}" ${target} per_thread_stream)

  if(platform STREQUAL "sim")
    get_property(launcher TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER)
    set_property(TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER "${rewriter}" ${launcher})
    if(TARGET polygpu-rewrite)
      add_dependencies(${target} polygpu-rewrite)
    endif()
  elseif(platform STREQUAL "hip")
    get_property(launcher TARGET ${target} PROPERTY HIP_COMPILER_LAUNCHER)
    string(REGEX MATCH "^[0-9]+" clang_version "${CMAKE_HIP_COMPILER_VERSION}")
    set_property(TARGET ${target} PROPERTY HIP_COMPILER_LAUNCHER
      bash "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/hip_launcher.sh" ${clang_version} ${launcher})
    # An older clang looks for device code only in the archives that are named with -l.
    get_target_property(type ${target} TYPE)
    if(type STREQUAL "STATIC_LIBRARY" AND CMAKE_HIP_COMPILER_VERSION VERSION_LESS 16)
      target_link_options(${target} INTERFACE
        "$<BUILD_INTERFACE:$<$<AND:$<LINK_LANGUAGE:HIP>,${is_separable}>:-L$<TARGET_FILE_DIR:${target}>;-l$<TARGET_FILE_BASE_NAME:${target}>>>")
    endif()
  endif()
  cmake_language(DEFER CALL polygpu_extend_openmp)
endfunction()

# CMake's target for OpenMP in C++ does not reach the files that have become CUDA or HIP.
function(polygpu_extend_openmp)
  if(TARGET OpenMP::OpenMP_CXX)
    set_property(TARGET OpenMP::OpenMP_CXX APPEND PROPERTY INTERFACE_COMPILE_OPTIONS
      "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fopenmp>" "$<$<COMPILE_LANGUAGE:HIP>:-fopenmp>")
    # Without --hip-link, clang takes the GPU architectures for a request to offload OpenMP itself.
    # Clang's libomp must come before g++'s libgomp: it serves the code of both, and libgomp only its own.
    set_property(TARGET OpenMP::OpenMP_CXX APPEND PROPERTY INTERFACE_LINK_OPTIONS
      "$<$<LINK_LANGUAGE:HIP>:-fopenmp;--hip-link;-lomp>")
  endif()
endfunction()
