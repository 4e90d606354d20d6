#pragma once

#include <polygpu/port/nvml.h>
