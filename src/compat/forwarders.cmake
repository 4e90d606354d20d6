# Writes the headers that only pass an include on, mostly to the other vendor's library, into the global property
# POLYGPU_FORWARDERS' folder. Its subfolders are named as those of dialects/.

# The headers that both CUB and hipCUB have, or had, without their extensions.
set(cub_headers
  agent/single_pass_scan_operators config util_allocator util_device util_macro util_ptx util_temporary_storage util_type)
foreach(name IN ITEMS adjacent_difference discontinuity exchange histogram load merge_sort radix_rank radix_sort
    raking_layout reduce run_length_decode scan shuffle store)
  list(APPEND cub_headers block/block_${name})
endforeach()
list(APPEND cub_headers block/radix_rank_sort_operations)
foreach(name IN ITEMS adjacent_difference copy for histogram memcpy merge merge_sort partition radix_sort reduce
    run_length_encode scan segmented_radix_sort segmented_reduce segmented_sort select spmv transform)
  list(APPEND cub_headers device/device_${name})
endforeach()
foreach(name IN ITEMS barrier even_share mapping queue)
  list(APPEND cub_headers grid/grid_${name})
endforeach()
foreach(name IN ITEMS arg_index_input cache_modified_input cache_modified_output constant_input counting_input
    discard_output tex_obj_input transform_input)
  list(APPEND cub_headers iterator/${name}_iterator)
endforeach()
foreach(name IN ITEMS load operators reduce scan search sort store)
  list(APPEND cub_headers thread/thread_${name})
endforeach()
foreach(name IN ITEMS exchange load merge_sort reduce scan store)
  list(APPEND cub_headers warp/warp_${name})
endforeach()

# CUB 3 has dropped these for Thrust's.
set(retired_from_cub constant_input counting_input discard_output transform_input)
list(TRANSFORM retired_from_cub REPLACE "^.+$" "iterator/\\0_iterator")

# The headers in both thrust/system/cuda and thrust/system/hip.
set(thrust_headers execution_policy memory memory_resource pointer vector)

get_property(folder GLOBAL PROPERTY POLYGPU_FORWARDERS)
file(GLOB_RECURSE stale_forwarders RELATIVE "${folder}" "${folder}/*")
list(FILTER stale_forwarders EXCLUDE REGEX "/polygpu/port/") # Other scripts write those.

# write_forwarder(<path> <header to include>...)
function(write_forwarder path)
  list(REMOVE_ITEM stale_forwarders ${path})
  set(stale_forwarders "${stale_forwarders}" PARENT_SCOPE)
  list(JOIN ARGN ">\n#include <" headers)
  file(CONFIGURE OUTPUT "${folder}/${path}" CONTENT "#pragma once\n\n#include <${headers}>\n")
endfunction()

# The parts of CUDA's runtime header that programs also include by themselves.
foreach(header IN ITEMS builtin_types channel_descriptor common_functions cuda_device_runtime_api cuda_surface_types
    cuda_texture_types device_atomic_functions device_double_functions device_functions device_types driver_functions
    host_config host_defines math_functions sm_20_atomic_functions sm_20_intrinsics sm_30_intrinsics
    sm_32_atomic_functions sm_32_intrinsics sm_35_atomic_functions sm_35_intrinsics sm_60_atomic_functions
    sm_61_intrinsics surface_functions surface_indirect_functions surface_types texture_fetch_functions
    texture_indirect_functions texture_types vector_functions)
  write_forwarder(cuda/${header}.h cuda_runtime.h)
endforeach()
foreach(header IN ITEMS channel_descriptor hip_texture_types surface_types texture_types)
  write_forwarder(hip/hip/${header}.h hip/hip_runtime.h)
endforeach()
# Some releases of CUB and Thrust include these two, and use nothing of them.
write_forwarder(cuda/cudaTypedefs.h cuda.h)
write_forwarder(cuda/cuda_occupancy.h cuda_runtime.h)

# The same for cuRAND's.
foreach(part IN ITEMS discrete discrete2 globals lognormal mrg32k3a mtgp32 mtgp32_kernel normal philox4x32_x poisson uniform)
  write_forwarder(cuda/curand_${part}.h curand_kernel.h)
endforeach()
write_forwarder(cuda/curand_mtgp32dc_p_11213.h curand_mtgp32_host.h)

foreach(header IN LISTS cub_headers)
  write_forwarder(rocm/cub/${header}.cuh polygpu/port/cub_on_hipcub.hpp hipcub/${header}.hpp)
  if(header IN_LIST retired_from_cub)
    write_forwarder(hip/hipcub/${header}.hpp polygpu/port/hipcub_on_cub.hpp polygpu/port/hipcub_iterators.hpp)
  else()
    write_forwarder(hip/hipcub/${header}.hpp polygpu/port/hipcub_on_cub.hpp cub/${header}.cuh)
  endif()
endforeach()
# hipCUB keeps what these have in others.
write_forwarder(rocm/cub/util_arch.cuh polygpu/port/cub_on_hipcub.hpp)
write_forwarder(rocm/cub/util_debug.cuh polygpu/port/cub_on_hipcub.hpp)

foreach(header IN LISTS thrust_headers)
  write_forwarder(rocm/thrust/system/cuda/${header}.h cuda_runtime.h thrust/system/hip/${header}.h)
  write_forwarder(hip/thrust/system/hip/${header}.h polygpu/port/rocthrust_on_thrust.hpp thrust/system/cuda/${header}.h)
endforeach()
write_forwarder(hip/thrust/system/hip/error.h polygpu/port/rocthrust_on_thrust.hpp)

# One that an earlier polygpu wrote in this build folder would hide the header that it once stood for.
foreach(path IN LISTS stale_forwarders)
  file(REMOVE "${folder}/${path}")
endforeach()
