#include "compat/driver/contexts.hpp"

#include <list>
#include <map>
#include <mutex>
#include <vector>

#include "seam/backend.hpp"

#ifdef POLYGPU_PORT_ON_SIM
#include <polygpu/sim/device_facts.hpp>
#endif

/// Never changes its device. Contexts::mutex guards the rest.
struct CUctx_st {
  CUdevice device = 0;
  unsigned flags = 0;
  bool is_primary = false;
  int references = 0;  ///< A primary one's. Any other has 1 until it is destroyed.
};

namespace polygpu::port::driver {
namespace {

constexpr unsigned all_context_flags = CU_CTX_SCHED_MASK | CU_CTX_MAP_HOST | CU_CTX_LMEM_RESIZE_TO_MAX;

/// Every context that there has been, so that a stale handle is told from a new one.
struct Contexts {
  backend::PrivateMutex mutex;
  std::list<CUctx_st> all;
  std::map<void*, CUcontext>
      owners;  ///< Of the memory that was allocated in contexts other than primary ones.
};

Contexts& contexts() {
  static Contexts& kept = *new Contexts;
  return kept;
}

/// One thread's contexts, of which the last is current.
struct ContextStack {
  std::vector<CUcontext> contexts;
  CUdevice device_beneath = 0;  ///< The runtime's, from before the first of them.
};
thread_local ContextStack stack;

CUdevice selected_device() {
  CUdevice device = 0;
  check(cudaGetDevice(&device));
  return device;
}

/// HIP starts all devices at once.
bool is_started([[maybe_unused]] CUdevice device) {
#ifdef POLYGPU_PORT_ON_SIM
  int started = 0;
  check(polygpuSimDeviceIsStarted(&started, device));
  return started != 0 || sim::is_amd_machine();
#else
  return true;
#endif
}

/// Without starting it.
void return_to(CUdevice device) {
  require(backend::restore_device(backend::Ordinal{device}).ok(), CUDA_ERROR_INVALID_DEVICE);
}

/// Null if there is none. The runtime makes a device's primary context current when it starts or selects it.
CUcontext current_context_if_any() {
  const CUdevice device = selected_device();
  if (stack.contexts.empty()) return is_started(device) ? primary_context(device) : nullptr;
  if (stack.contexts.back()->device != device) stack.contexts.back() = primary_context(device);
  return stack.contexts.back();
}

void push(CUcontext context) {
  const CUdevice device = device_of(context);
  if (stack.contexts.empty()) {
    stack.device_beneath = selected_device();
  } else {
    current_context_if_any();  // The runtime may have changed the one that this will cover.
  }
  check(cudaSetDevice(device));
  stack.contexts.push_back(context);
}

void pop() {
  if (stack.contexts.empty()) return;
  stack.contexts.pop_back();
  return_to(stack.contexts.empty() ? stack.device_beneath : stack.contexts.back()->device);
}

template <class Call>
cudaError_t on_device(CUdevice device, Call call) {
  const CUdevice before = selected_device();
  check(cudaSetDevice(device));
  const cudaError_t error = call();
  return_to(before);
  return error;
}

/// Returns the memory that it still had.
std::vector<void*> mark_destroyed(CUcontext context) {
  const std::scoped_lock lock(contexts().mutex);
  require(!context->is_primary, CUDA_ERROR_INVALID_CONTEXT);
  context->references = 0;
  std::vector<void*> left;
  for (const auto& [memory, owner] : contexts().owners) {
    if (owner == context) left.push_back(memory);
  }
  for (void* memory : left) contexts().owners.erase(memory);
  return left;
}

}  // namespace

CUcontext current_context() {
  CUcontext context = current_context_if_any();
  require(context != nullptr, CUDA_ERROR_INVALID_CONTEXT);
  device_of(context);  // Another thread may have destroyed it.
  return context;
}

CUcontext primary_context(CUdevice device) {
  require_device(device);
  const std::scoped_lock lock(contexts().mutex);
  for (CUctx_st& context : contexts().all) {
    if (context.is_primary && context.device == device) return &context;
  }
  return &contexts().all.emplace_back(CUctx_st{.device = device, .is_primary = true});
}

CUdevice device_of(CUcontext context) {
  const std::scoped_lock lock(contexts().mutex);
  const auto is_it = [&](const CUctx_st& known) { return &known == context; };
  require(std::ranges::any_of(contexts().all, is_it), CUDA_ERROR_INVALID_CONTEXT);
  require(context->is_primary || context->references > 0, CUDA_ERROR_CONTEXT_IS_DESTROYED);
  return context->device;
}

void note_allocated(void* memory) {
  CUcontext owner = current_context();
  const std::scoped_lock lock(contexts().mutex);
  if (!owner->is_primary) contexts().owners[memory] = owner;
}

void note_freed(void* memory) {
  const std::scoped_lock lock(contexts().mutex);
  contexts().owners.erase(memory);
}

}  // namespace polygpu::port::driver

using namespace polygpu::port::driver;

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return run([&] {
    output(context) = primary_context(device);
    const std::scoped_lock lock(contexts().mutex);
    ++(*context)->references;
  });
}

// The runtime may still use the context, so the last release leaves the device as it is.
CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  return run([&] {
    CUcontext context = primary_context(device);
    const std::scoped_lock lock(contexts().mutex);
    require(context->references > 0, CUDA_ERROR_INVALID_CONTEXT);
    --context->references;
  });
}

CUresult cuDevicePrimaryCtxReset(CUdevice device) {
  return run([&] { return on_device(device, cudaDeviceReset); });
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* is_active) {
  return run([&] {
    CUcontext context = primary_context(device);
    const bool has_started = is_started(device);
    const std::scoped_lock lock(contexts().mutex);
    output(flags) = context->flags;
    output(is_active) = has_started || context->references > 0 ? 1 : 0;
  });
}

CUresult cuDevicePrimaryCtxSetFlags(CUdevice device, unsigned flags) {
  return run([&] {
    CUcontext context = primary_context(device);
    require((flags & ~all_context_flags) == 0);
    const std::scoped_lock lock(contexts().mutex);
    context->flags = flags;
  });
}

CUresult cuCtxCreate(CUcontext* context, unsigned flags, CUdevice device) {
  return run([&] {
    require(context != nullptr && (flags & ~all_context_flags) == 0);
    primary_context(device);
    {
      const std::scoped_lock lock(contexts().mutex);
      *context = &contexts().all.emplace_back(CUctx_st{.device = device, .flags = flags, .references = 1});
    }
    push(*context);
  });
}

CUresult cuCtxCreate_v4(CUcontext* context, CUctxCreateParams* parameters, unsigned flags, CUdevice device) {
  if (parameters != nullptr && (parameters->numExecAffinityParams != 0 || parameters->cigParams != nullptr))
    return CUDA_ERROR_NOT_SUPPORTED;
  return cuCtxCreate(context, flags, device);
}

CUresult cuCtxDestroy(CUcontext context) {
  return run([&] {
    require(context != nullptr);
    const CUdevice device = device_of(context);
    const bool is_current = current_context_if_any() == context;
    // After a kernel's fault nothing can be freed, but the context must still go.
    for (void* memory : mark_destroyed(context))
      static_cast<void>(on_device(device, [&] { return cudaFree(memory); }));
    if (is_current) pop();
  });
}

CUresult cuCtxPushCurrent(CUcontext context) {
  return run([&] {
    require(context != nullptr);
    push(context);
  });
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  return run([&] {
    CUcontext current = current_context_if_any();
    require(current != nullptr, CUDA_ERROR_INVALID_CONTEXT);
    if (context != nullptr) *context = current;
    pop();
  });
}

CUresult cuCtxSetCurrent(CUcontext context) {
  return run([&] {
    if (context != nullptr) device_of(context);
    pop();
    if (context != nullptr) push(context);
  });
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  return run([&] { output(context) = current_context_if_any(); });
}

CUresult cuCtxGetDevice(CUdevice* device) {
  return run([&] { output(device) = current_context()->device; });
}

CUresult cuCtxGetFlags(unsigned* flags) {
  return run([&] {
    CUcontext context = current_context();
    const std::scoped_lock lock(contexts().mutex);
    output(flags) = context->flags;
  });
}

CUresult cuCtxGetApiVersion(CUcontext context, unsigned* version) {
  return run([&] {
    device_of(context != nullptr ? context : current_context());
    output(version) = 3020;  // CUDA's contexts have not changed since 3.2.
  });
}

CUresult cuCtxSynchronize() { return run_in_context(cudaDeviceSynchronize); }

CUresult cuCtxGetLimit(size_t* value, CUlimit limit) {
  return run_in_context([&] { return cudaDeviceGetLimit(value, static_cast<cudaLimit>(limit)); });
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value) {
  return run_in_context([&] { return cudaDeviceSetLimit(static_cast<cudaLimit>(limit), value); });
}

CUresult cuCtxGetStreamPriorityRange(int* least, int* greatest) {
  return run_in_context([&] { return cudaDeviceGetStreamPriorityRange(least, greatest); });
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) {
  return run_in_context([&] { return cudaDeviceEnablePeerAccess(device_of(peer), flags); });
}

CUresult cuCtxDisablePeerAccess(CUcontext peer) {
  return run_in_context([&] { return cudaDeviceDisablePeerAccess(device_of(peer)); });
}
