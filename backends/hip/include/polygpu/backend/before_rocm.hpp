// What must be included before ROCm's headers.
#pragma once

#include <hip/hip_version.h>

#include <cstddef>

// For a plain C++ compiler, ROCm 6 defines __noinline__ as nothing, and g++ 16's <format> uses that word.
#if !defined(__HIP__) && HIP_VERSION_MAJOR < 7 && defined(_GLIBCXX_RELEASE) && _GLIBCXX_RELEASE >= 16
#pragma push_macro("__noinline__")  // A library's header may have come first.
#undef __noinline__
#include <format>
#pragma pop_macro("__noinline__")
#endif
