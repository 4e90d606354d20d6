# The vendors' libraries, where the toolchain lacks them. Each has a folder here, and a script that calls the functions
# below. A folder's sources are one member of the archive, so a program links only those that it calls.
get_property(platform GLOBAL PROPERTY POLYGPU_PLATFORM)

foreach(library IN LISTS POLYGPU_LIBRARIES)
  if(NOT library IN_LIST vendors_libraries)
    message(FATAL_ERROR "POLYGPU_LIBRARIES has '${library}', but may have only ${vendors_libraries}")
  endif()
endforeach()

# add_ported_sources(<library> <file>...): files of the calling script's folder. They are written in the ported
# dialects, so they have flags of their own. The target is polygpu_port_<library>.
function(add_ported_sources library)
  set(target polygpu_port_${library})
  list(TRANSFORM ARGN PREPEND "${CMAKE_CURRENT_LIST_DIR}/")
  add_library(${target} OBJECT EXCLUDE_FROM_ALL ${ARGN})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_features(${target} PRIVATE cxx_std_20)
  polygpu_read_flags(ported library ported_program LANGUAGE CXX)
  target_include_directories(${target} SYSTEM PRIVATE ${ported_include_directories})
  target_include_directories(${target} PRIVATE $<TARGET_PROPERTY:polygpu,INCLUDE_DIRECTORIES>)
  target_compile_definitions(${target} PRIVATE ${ported_definitions})
  target_compile_options(${target} PRIVATE ${ported_options})
  polygpu_enable_warnings(${target})
  polygpu_unite_folders(${target})
  cmake_path(GET CMAKE_CURRENT_LIST_DIR FILENAME folder)
  if(folder IN_LIST POLYGPU_LIBRARIES OR NOT folder IN_LIST vendors_libraries)
    target_sources(polygpu PRIVATE $<TARGET_OBJECTS:${target}>)
  endif()
endfunction()

# read_words(<variable> <header>...): each word of those files once, but for their comments and includes.
function(read_words variable)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  set(code "")
  foreach(header IN LISTS ARGN)
    file(READ "${header}" text)
    string(APPEND code "${text}")
  endforeach()
  string(REGEX REPLACE "(//|#include)[^\n]*" "" code "${code}")
  string(REGEX MATCHALL "[A-Za-z0-9_]+" words "${code}")
  list(REMOVE_DUPLICATES words)
  set(${variable} ${words} PARENT_SCOPE)
endfunction()

# rename_library(<library> HEADERS <file>... PREFIXES <CUDA's>=<HIP's>... [EXCEPT <CUDA's name>=[<HIP's name>]...])
#
# Our headers declare a library under CUDA's names. This finds those names by their prefixes, and writes two headers
# of macros into polygpu/port/. <library>_on_hip.hpp makes each stand for HIP's, and <library>_on_cuda.hpp does the
# reverse. So a dialect's header for a library is the other vendor's header, and then one of these two. A name gets no
# macro if EXCEPT gives it no counterpart.
function(rename_library library)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "HEADERS;PREFIXES;EXCEPT")
  list(TRANSFORM arg_HEADERS PREPEND "${CMAKE_CURRENT_LIST_DIR}/")
  read_words(words ${arg_HEADERS})

  set(on_hip "#pragma once\n\n")
  set(on_cuda "#pragma once\n\n")
  foreach(pair IN LISTS arg_PREFIXES)
    string(REGEX MATCH "^(.+)=(.*)$" ignored "${pair}")
    set(cuda_prefix "${CMAKE_MATCH_1}")
    set(hip_prefix "${CMAKE_MATCH_2}")
    set(names ${words})
    list(FILTER names INCLUDE REGEX "^${cuda_prefix}")
    list(FILTER words EXCLUDE REGEX "^${cuda_prefix}")
    foreach(in_cuda IN LISTS names)
      string(REGEX REPLACE "^${cuda_prefix}(.*)" "${hip_prefix}\\1" in_hip ${in_cuda})
      if(";${arg_EXCEPT};" MATCHES ";${in_cuda}=([^;]*);")
        set(in_hip "${CMAKE_MATCH_1}")
      endif()
      if(NOT in_hip STREQUAL "")
        string(APPEND on_hip "#undef ${in_cuda}\n#define ${in_cuda} ${in_hip}\n")
        string(APPEND on_cuda "#undef ${in_hip}\n#define ${in_hip} ${in_cuda}\n")
        set_property(GLOBAL APPEND PROPERTY POLYGPU_RENAMED_FOR_HIP ${in_hip})
      endif()
    endforeach()
  endforeach()

  get_property(folder GLOBAL PROPERTY POLYGPU_FORWARDERS)
  file(CONFIGURE OUTPUT "${folder}/cuda/polygpu/port/${library}_on_hip.hpp" CONTENT "${on_hip}")
  foreach(dialect IN ITEMS cuda hip) # A GPU's platform sees only one of these folders.
    file(CONFIGURE OUTPUT "${folder}/${dialect}/polygpu/port/${library}_on_cuda.hpp" CONTENT "${on_cuda}")
  endforeach()
endfunction()

foreach(library IN LISTS compat_libraries)
  include("${CMAKE_CURRENT_LIST_DIR}/${library}/${library}.cmake")
endforeach()
