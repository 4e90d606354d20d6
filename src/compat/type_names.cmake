# Writes the headers that make each dialect's enums, enumerators and structs macros for the target's. Aliases and
# constants would not do for `enum cudaError` or `hipError_t::hipSuccess`, and the preprocessor cannot make a macro
# from a row of names.inc.
set(table_folder "${PROJECT_SOURCE_DIR}/backends/common/include/polygpu/backend")
foreach(macros IN ITEMS cuda_on_sim cuda_on_hip hip_on_sim hip_on_cuda)
  set(${macros} "")
endforeach()

foreach(part IN ITEMS names names_graph_types names_unlike_types)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${table_folder}/${part}.inc")
  file(READ "${table_folder}/${part}.inc" table)
  string(REGEX MATCHALL "\nPG_(TYPE|STRUCT|UNION|ENUM|ENUMERATOR|CUDA_ONLY\\(PG_ENUMERATOR|ERROR|ATTRIBUTE)\\([A-Za-z0-9_]+, [A-Za-z0-9_]+" rows "${table}")
  foreach(row IN LISTS rows)
    string(REGEX MATCH "([A-Za-z0-9_]+), (.+)" ignored "${row}")
    set(in_cuda ${CMAKE_MATCH_1})
    set(in_hip ${CMAKE_MATCH_2})
    if(in_cuda MATCHES "_t$") # A typedef in CUDA too.
      continue()
    endif()
    string(APPEND cuda_on_sim "#define cuda${in_cuda} polygpuSim${in_cuda}\n")
    if(NOT row MATCHES "CUDA_ONLY")
      string(APPEND hip_on_sim "#define hip${in_hip} polygpuSim${in_cuda}\n")
      string(APPEND hip_on_cuda "#define hip${in_hip} cuda${in_cuda}\n")
    endif()
    if(part STREQUAL "names_unlike_types") # On ROCm they are ours, and have CUDA's enumerators.
      if(NOT row MATCHES "ENUMERATOR")
        string(APPEND cuda_on_hip "#define cuda${in_cuda} polygpu::port::polygpu${in_cuda}\n")
      endif()
    elseif(NOT in_cuda MATCHES "^(DeviceAttr|DevAttr|MemoryType)") # on_hip.hpp has enums of its own for these.
      string(APPEND cuda_on_hip "#define cuda${in_cuda} hip${in_hip}\n")
    endif()
  endforeach()
endforeach()

function(write_type_names dialect on_sim on_gpu)
  get_property(folder GLOBAL PROPERTY POLYGPU_FORWARDERS)
  file(CONFIGURE OUTPUT "${folder}/${dialect}/polygpu/port/${dialect}_type_names.hpp"
    CONTENT "#pragma once\n\n#ifdef POLYGPU_PORT_ON_SIM\n${on_sim}#else\n${on_gpu}#endif\n")
endfunction()
write_type_names(cuda "${cuda_on_sim}" "${cuda_on_hip}")
write_type_names(hip "${hip_on_sim}" "${hip_on_cuda}")
