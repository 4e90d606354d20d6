#pragma once

#include <polygpu/port/nvtx_ranges.hpp>
