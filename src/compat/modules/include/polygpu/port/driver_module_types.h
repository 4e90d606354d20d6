// The types and constants of those calls of the driver API that are for modules. C may include it too.
#pragma once

#include <polygpu/port/driver_types.h>
