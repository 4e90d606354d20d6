# NVTX and ROCTx. Every platform may lack ROCTx, since it is a package of its own in ROCm.
if(platform MATCHES "^(sim|hip)$")
  add_ported_sources(nvtx annotations.cpp nvtx.cpp roctx.cpp)
else()
  add_ported_sources(nvtx annotations.cpp roctx.cpp)
endif()
