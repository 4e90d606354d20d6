#pragma once

// Programs choose this header if __has_include finds it, so it must work also where ROCm has only the older
// one.
#include <roctracer/roctx.h>
// The rest is what the newer library adds.
#include <polygpu/port/roctx_sdk.h>
