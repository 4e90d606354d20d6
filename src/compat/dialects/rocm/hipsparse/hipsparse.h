// hipSPARSE's own header, which would declare what it has on NVIDIA GPUs if it saw our CUDART_VERSION.
#pragma once

#pragma push_macro("CUDART_VERSION")
#undef CUDART_VERSION
#include_next <hipsparse/hipsparse.h>
#pragma pop_macro("CUDART_VERSION")
