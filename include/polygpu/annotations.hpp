// Marks for code that runs on a device. They need no vendor header.
#pragma once

#if defined(__CUDACC__)
#define POLYGPU_DEVICE __device__
#define POLYGPU_HOST_DEVICE __host__ __device__
#elif defined(__HIP__)
#define POLYGPU_DEVICE __attribute__((device))
#define POLYGPU_HOST_DEVICE __attribute__((host)) __attribute__((device))
#elif defined(POLYGPU_REWRITING)
// The simulator's rewriter finds device code by these words, and takes them out.
#define POLYGPU_DEVICE __device__
#define POLYGPU_HOST_DEVICE __host__ __device__
#else
/// A function or lambda that kernels call.
#define POLYGPU_DEVICE
/// A function or lambda that both kernels and the host call.
#define POLYGPU_HOST_DEVICE
#endif
