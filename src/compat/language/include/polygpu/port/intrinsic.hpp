// How the intrinsics that CUDA has, and ROCm may lack, are declared.
#pragma once

#ifdef POLYGPU_PORT_ON_SIM
/// Begins a function that intrinsics are made of.
#define POLYGPU_INTRINSIC_PART inline
#else
#define POLYGPU_INTRINSIC_PART __host__ __device__ inline
#endif

/// Begins an intrinsic. Beside HIP it is a template, so that a plain function wins the overload: that of a
/// release of ROCm which has it, or the one that a HIP program has written for itself.
#if defined(POLYGPU_PORT_ON_SIM) && !defined(POLYGPU_SIM_IS_HIP_FILE)
#define POLYGPU_INTRINSIC POLYGPU_INTRINSIC_PART
#else
#define POLYGPU_INTRINSIC \
  template <class = void> \
  POLYGPU_INTRINSIC_PART
#endif
