# polygpu_add_sources(<target> <file>...)
#
# Compiles files with device code for the backend in use, whatever their extension, and links the library.
function(polygpu_add_sources target)
  if(NOT TARGET ${target})
    message(FATAL_ERROR "polygpu_add_sources: '${target}' is not a target; add_executable or add_library comes first")
  endif()
  polygpu_compile_for_device(${target} ${ARGN})
  # Not target_link_libraries, whose plain and keyword forms cannot be mixed on one target.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES polygpu::polygpu)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES polygpu::polygpu)
endfunction()

function(polygpu_compile_for_device target)
  get_target_property(language polygpu::polygpu POLYGPU_DEVICE_LANGUAGE)
  target_sources(${target} PRIVATE ${ARGN})
  set_source_files_properties(${ARGN} TARGET_DIRECTORY ${target} PROPERTIES LANGUAGE ${language})
  if(NOT language STREQUAL "CXX")
    set_target_properties(${target} PROPERTIES ${language}_STANDARD 20 ${language}_STANDARD_REQUIRED ON)
  endif()
endfunction()
