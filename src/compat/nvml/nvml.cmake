# NVML, where the toolchain lacks it.
if(platform MATCHES "^(sim|hip)$")
  add_ported_sources(nvml cards.cpp identities.cpp readings.cpp system.cpp topology.cpp unreported.cpp)
endif()
