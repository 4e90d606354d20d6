# Texture and surface objects with their arrays, where the toolchain lacks them.
set(names_by_hand cudaArray cudaTextureObject_t cudaSurfaceObject_t cudaCreateTextureObject cudaCreateSurfaceObject)
list(TRANSFORM names_by_hand APPEND "=")
# These are whole families of names, so that the runtime's other calls, which the headers use, get no macro.
set(families
  AddressMode Array BoundaryMode ChannelFormat Create Destroy DeviceGetTexture FilterMode FormatMode FreeArray FreeMipmapped
  GetChannel GetMipmapped GetSurface GetTexture Malloc3DArray MallocArray MallocMipmapped Memcpy2DArray Memcpy2DFromArray
  Memcpy2DToArray MemcpyArray MemcpyFromArray MemcpyToArray MipmappedArray ReadMode Res Surface Texture)
list(TRANSFORM families REPLACE "^.+$" "cuda\\0=hip\\0")
rename_library(textures
  HEADERS include/polygpu/port/textures/calls.hpp include/polygpu/port/textures/channels.hpp include/polygpu/port/textures/types.hpp
  PREFIXES ${families} EXCEPT ${names_by_hand})

if(platform MATCHES "^(sim|hip)$")
  add_ported_sources(textures arrays.cpp copies.cpp descriptors.cpp formats.cpp objects.cpp)
  # A member of the archive by itself, so that the runtime's calls do not bring the driver API along.
  add_ported_sources(driver_textures driver_calls.cpp)
endif()
