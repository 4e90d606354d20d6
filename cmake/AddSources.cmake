# What polygpu gives to the projects that use it, installed or not. Porting.cmake must have been included.
cmake_policy(VERSION 3.22)

# Enables CUDA or HIP in the calling directory, as the backend needs. find_package(polygpu) does it by itself.
macro(polygpu_enable_language)
  get_property(polygpu_scripts GLOBAL PROPERTY POLYGPU_LANGUAGE_SCRIPTS)
  if(NOT polygpu_language_is_enabled)
    foreach(polygpu_script IN LISTS polygpu_scripts)
      include("${polygpu_script}")
    endforeach()
    set(polygpu_language_is_enabled TRUE)
  endif()
endmacro()

# polygpu_add_sources(<target> <file>...)
#
# Compiles files with device code, in polygpu's own terms or CUDA's or HIP's, for the backend in use, and links the
# library. Headers and C files are only added to the target.
macro(polygpu_add_sources)
  polygpu_enable_language()
  polygpu_add_ported_sources(${ARGV})
endmacro()

function(polygpu_add_ported_sources target)
  if(NOT TARGET ${target})
    message(FATAL_ERROR "polygpu_add_sources: '${target}' is not a target; add_executable or add_library comes first")
  endif()
  set(sources ${ARGN})
  list(FILTER sources EXCLUDE REGEX "\\.(h|hh|hpp|hxx|cuh|inl|inc|c)$")
  target_sources(${target} PRIVATE ${ARGN})
  polygpu_compile_for_device(${target} ${sources})
  foreach(source IN LISTS sources)
    polygpu_port_source(${target} "${source}")
  endforeach()

  get_target_property(is_ported ${target} POLYGPU_IS_PORTED)
  if(NOT is_ported)
    set_property(TARGET ${target} PROPERTY POLYGPU_IS_PORTED TRUE)
    # Not target_link_libraries, whose plain and keyword forms cannot be mixed on one target.
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES polygpu::porting)
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES polygpu::porting)
    polygpu_port_target(${target})
  endif()
  if(sources)
    polygpu_verify_sources(${target} ${sources})
  endif()
endfunction()

function(polygpu_compile_for_device target)
  get_property(language GLOBAL PROPERTY POLYGPU_DEVICE_LANGUAGE)
  get_property(platform GLOBAL PROPERTY POLYGPU_PLATFORM)
  if(ARGN)
    set_source_files_properties(${ARGN} TARGET_DIRECTORY ${target} PROPERTIES LANGUAGE ${language})
  endif()
  # Plain CUDA on NVIDIA needs none of our headers, and so may keep an older standard.
  get_target_property(standard ${target} ${language}_STANDARD)
  set(keeps_standard FALSE)
  if(standard AND (standard MATCHES "^2" OR (platform STREQUAL "cuda" AND NOT ARGN MATCHES "\\.hip(;|$)")))
    set(keeps_standard TRUE)
  endif()
  if(NOT language STREQUAL "CXX" AND NOT keeps_standard)
    set_target_properties(${target} PROPERTIES ${language}_STANDARD 20 ${language}_STANDARD_REQUIRED ON)
  endif()
endfunction()
