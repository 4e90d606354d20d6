// Which sanitizer the simulator is built with, under g++ or clang.
#pragma once

#if defined(__SANITIZE_ADDRESS__)
#define POLYGPU_SIM_ASAN
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define POLYGPU_SIM_ASAN
#endif
#endif

#if defined(__SANITIZE_THREAD__)
#define POLYGPU_SIM_TSAN
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define POLYGPU_SIM_TSAN
#endif
#endif
