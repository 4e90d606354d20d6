// A context stands for a device. The runtime has one set of memory, streams and settings for each device,
// which all its contexts share, so making a context current is selecting its device.
#pragma once

#include "compat/driver/calls.hpp"

namespace polygpu::port::driver {

// Each throws Failure if there is no such context.
CUcontext current_context();
CUcontext primary_context(CUdevice device);
CUdevice device_of(CUcontext context);

/// For a call that needs a current context.
template <class Body>
CUresult run_in_context(Body body) noexcept {
  return run([&] {
    current_context();
    return body();
  });
}

/// Device memory that cuCtxDestroy frees, unless the program has.
void note_allocated(void* memory);
void note_freed(void* memory);

}  // namespace polygpu::port::driver
