// Handles and their settings.
#include <polygpu/error.hpp>

#include <cstdio>
#include <memory>

#include "compat/blas/gemm.hpp"
#include "compat/blas/library.hpp"

namespace polygpu::port::blas {

#define PG_SETTING(name, parameters) Status name parameters POLYGPU_BLAS_SYMBOL(name);
#include <polygpu/port/blas_settings.inc>

namespace {

Status explain(const char* call, const char* cause, Status status) {
  if (*cause != '\0') std::fprintf(stderr, "polygpu: BLAS %s: %s\n", call, cause);
  return status;
}

template <class Value>
Status set(const char* call, Handle handle, Value Context::* field, Value value, Setting setting,
           bool is_valid) {
  return run_call(call, [&] {
    Context& context = context_of(handle);
    if (!is_valid) refuse(invalid_value, "there is no such mode");
    context.*field = value;
    if (has_library()) pass_on(context, setting);
  });
}

template <class Value>
Status get(const char* call, Handle handle, Value Context::* field, Value* value) {
  return run_call(call, [&] {
    const Context& context = context_of(handle);
    output(value) = context.*field;
  });
}

}  // namespace

Status status_of_failed(const char* call) noexcept {
  try {
    throw;
  } catch (const Refusal& refusal) {
    return explain(call, refusal.cause.c_str(), refusal.status);
  } catch (const OutOfMemory& error) {
    return explain(call, error.what(), alloc_failed);
  } catch (const std::bad_alloc&) {
    return explain(call, "the host is out of memory", alloc_failed);
  } catch (const std::exception& error) {
    return explain(call, error.what(), execution_failed);
  }
}

Status Create(Handle* handle) {
  return run_call("Create", [&] {
    Handle& made = output(handle);
    auto context = std::make_unique<Context>();
    if (has_library()) {
      open_handle(*context);
    } else {
      prepare_built_in_gemm(*context);
    }
    made = context.release();
  });
}

Status Destroy(Handle handle) {
  return run_call("Destroy", [&] {
    const std::unique_ptr<Context> context(&context_of(handle));
    if (has_library()) {
      close_handle(*context);
    } else {
      finish_built_in_gemm(*context);
    }
  });
}

Status SetStream(Handle handle, Stream stream) {
  return set("SetStream", handle, &Context::stream, stream, Setting::stream, true);
}

Status SetPointerMode(Handle handle, PointerMode mode) {
  return set("SetPointerMode", handle, &Context::pointer_mode, mode, Setting::pointer_mode,
             mode == scalars_on_host || mode == scalars_on_device);
}

Status SetMathMode(Handle handle, MathMode mode) {
  return set("SetMathMode", handle, &Context::math_mode, mode, Setting::math_mode,
             (mode & ~(full_precision_reduction | tf32_math)) == 0);
}

Status SetAtomicsMode(Handle handle, AtomicsMode mode) {
  return set("SetAtomicsMode", handle, &Context::atomics_mode, mode, Setting::atomics_mode,
             mode == without_atomics || mode == with_atomics);
}

Status SetWorkspace(Handle handle, void* workspace, std::size_t bytes) {
  return run_call("SetWorkspace", [&] {
    const Context& context = context_of(handle);
    if (reinterpret_cast<std::uintptr_t>(workspace) % 256 != 0)
      refuse(invalid_value, "the workspace is not aligned to 256 bytes");
    if (has_library()) lend_workspace(context, workspace, bytes);
  });
}

Status GetStream(Handle handle, Stream* stream) { return get("GetStream", handle, &Context::stream, stream); }
Status GetPointerMode(Handle handle, PointerMode* mode) {
  return get("GetPointerMode", handle, &Context::pointer_mode, mode);
}
Status GetMathMode(Handle handle, MathMode* mode) {
  return get("GetMathMode", handle, &Context::math_mode, mode);
}
Status GetAtomicsMode(Handle handle, AtomicsMode* mode) {
  return get("GetAtomicsMode", handle, &Context::atomics_mode, mode);
}

}  // namespace polygpu::port::blas
