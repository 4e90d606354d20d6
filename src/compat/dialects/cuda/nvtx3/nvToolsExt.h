#pragma once

#include <polygpu/port/nvtx.h>
