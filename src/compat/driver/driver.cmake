# CUDA's driver API, where the toolchain lacks it.
if(platform MATCHES "^(sim|hip)$")
  add_ported_sources(driver contexts.cpp copies.cpp devices.cpp entry_points.cpp memory.cpp pools.cpp streams.cpp)
endif()
