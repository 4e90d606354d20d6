#pragma once

#include <polygpu/port/hipcub_on_cub.hpp>

#if __has_include(<cub/version.cuh>)
#include <cub/cub.cuh>
#include <polygpu/port/hipcub_iterators.hpp>
#endif
