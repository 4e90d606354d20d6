# Describes the stand-in machine as the kernel's driver would under /sys: node 0 is the host, and each other a gfx942.

# write_properties(<folder> <name and value>...)
function(write_properties folder)
  list(JOIN ARGN "\n" lines)
  file(CONFIGURE OUTPUT "${folder}/properties" CONTENT "${lines}\n")
endfunction()

function(write_link topology from to index)
  # PCI Express to and from the host, and xGMI between GPUs. The flag says that the link is enabled.
  set(kind "type 11" "weight 15")
  if(from EQUAL 0 OR to EQUAL 0)
    set(kind "type 2" "weight 20")
  endif()
  write_properties("${topology}/nodes/${from}/io_links/${index}" ${kind} "node_from ${from}" "node_to ${to}" "flags 1")
endfunction()

# write_topology(<folder> <bytes of memory for each GPU> <the driver's number for each GPU>...)
function(write_topology topology memory_bytes)
  list(LENGTH ARGN gpu_count)
  file(CONFIGURE OUTPUT "${topology}/generation_id" CONTENT "1\n")
  file(CONFIGURE OUTPUT "${topology}/system_properties" CONTENT "platform_oem 0\n")
  set(node 0)
  foreach(id 0 ${ARGN})
    set(folder "${topology}/nodes/${node}")
    file(CONFIGURE OUTPUT "${folder}/gpu_id" CONTENT "${id}\n")
    set(counts "mem_banks_count 1" "io_links_count ${gpu_count}")
    if(node EQUAL 0)
      write_properties("${folder}" ${counts} "cpu_cores_count 2")
      write_properties("${folder}/mem_banks/0" "heap_type 0" "size_in_bytes 17179869184")
    else()
      math(EXPR render_node "127 + ${node}")
      math(EXPR pci_address "${node} << 8")
      math(EXPR unique_id "0x5ad1000000000000 + ${node}")
      # 16 compute units. The capability says only that doorbells take 64 bits.
      write_properties("${folder}" ${counts} "gfx_target_version 90402" "vendor_id 4098" "device_id 29857"
        "drm_render_minor ${render_node}" "location_id ${pci_address}" "unique_id ${unique_id}" "hive_id 1" "capability 8192"
        "simd_count 64" "simd_per_cu 4" "cu_per_simd_array 4" "array_count 4" "simd_arrays_per_engine 1" "num_xcc 1"
        "wave_front_size 64" "max_waves_per_simd 8" "max_slots_scratch_cu 32" "lds_size_in_kb 64" "num_cp_queues 24"
        "max_engine_clk_fcompute 2100" "fw_version 177" "caches_count 1")
      write_properties("${folder}/caches/0" "level 2" "size 4096" "type 9" "cache_line_size 128")
      # The host can address all of it, as on a server.
      write_properties("${folder}/mem_banks/0" "heap_type 1" "size_in_bytes ${memory_bytes}" "width 8192" "mem_clk_max 1300")
    endif()
    set(index 0)
    foreach(other RANGE ${gpu_count})
      if(NOT other EQUAL node)
        write_link("${topology}" ${node} ${other} ${index})
        math(EXPR index "${index} + 1")
      endif()
    endforeach()
    math(EXPR node "${node} + 1")
  endforeach()
endfunction()
