#pragma once

#if defined(POLYGPU_PORT_ON_HIP) && __has_include(<hipcub/hipcub_version.hpp>)
#include <hipcub/hipcub.hpp>

namespace cub = hipcub;
#else
#error "CUB is not supported here: it needs CUB or hipCUB, which the sim backend never has"
#endif
