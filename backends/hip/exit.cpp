// AMD GPUs. ROCr has one thread that runs callbacks and retires finished commands. It still uses the device
// after it has let the host's wait end, and at exit HIP deletes its devices without waiting for it.
#include <chrono>
#include <semaphore>

#include "common/shared_library.hpp"
#include "seam/backend.hpp"

namespace polygpu::backend {

// That thread takes one job at a time, so when it has run ours, it has left the one before.
void prepare_for_exit() noexcept {
  // A callback that never returns must not keep the process alive.
  constexpr std::chrono::seconds longest_wait{1};
  static std::binary_semaphore has_run{0};
  const OptionalCall<int(void (*)(void*), void*)> run_on_that_thread(SharedLibrary({"libhsa-runtime64.so.1"}),
                                                                     "hsa_amd_async_function");
  if (run_on_that_thread(+[](void*) { has_run.release(); }, nullptr))
    static_cast<void>(has_run.try_acquire_for(longest_wait));
}

}  // namespace polygpu::backend
