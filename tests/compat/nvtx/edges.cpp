// Misuse of NVTX and ROCTx, and the edges of a process's life. With the argument "race", a race for the
// checker.
#include <nvToolsExt.h>
#include <rocprofiler-sdk-roctx/roctx.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cmath>
#include <csignal>
#include <cstdlib>
#include <thread>

#include "../cuda/show.hpp"

namespace {

struct AnnotatesAtExit {
  ~AnnotatesAtExit() {
    nvtxRangePushA("in a destructor");
    nvtxRangePop();
  }
};

void misuse() {
  nvtxMarkA(nullptr);
  nvtxMarkEx(nullptr);
  constexpr wchar_t no_characters[] = {L'<', 0xd800, 0x110000, L'>', 0};
  nvtxMarkW(no_characters);
  nvtxEventAttributes_t event{};
  event.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
  event.payloadType = NVTX_PAYLOAD_TYPE_FLOAT;
  event.payload.fValue = INFINITY;
  nvtxDomainMarkEx(nvtxDomainCreateA("\"\xc3"), &event);
  const nvtxRangeId_t range = nvtxRangeStartW(L"ended twice");
  for (const nvtxRangeId_t ended : {nvtxRangeId_t{0}, range + 1, range, range}) nvtxRangeEnd(ended);
}

void use_newer_roctx() {
  roctx_thread_id_t thread = 0;
  roctxGetThreadId(&thread);
  roctxNameOsThread(thread == static_cast<roctx_thread_id_t>(gettid()) ? "main" : "another thread");
  roctxNameHipStream("null stream", nullptr);
  roctxProfilerPause(thread);
  roctxRangePush("paused");
  roctxProfilerResume(thread);
  roctxRangePop();
}

/// Annotations have not started the runtime, so the child of a fork can.
bool child_has_devices() {
  // g++ 12's address sanitizer can leave its allocator locked in the child, if the timeline's thread is just
  // starting. So there a child that hangs gets a second chance.
  constexpr unsigned patience_seconds = 20;
#ifdef __SANITIZE_ADDRESS__
  constexpr int attempts = 2;
#else
  constexpr int attempts = 1;
#endif
  int status = 1;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(patience_seconds);
      nvtxMarkA("in the child");
      int count = 0;
      std::exit(cudaGetDeviceCount(&count) == cudaSuccess ? 0 : 1);
    }
    if (waitpid(child, &status, 0) != child || !WIFSIGNALED(status) || WTERMSIG(status) != SIGALRM) break;
  }
  return status == 0;
}

/// Only NVTX's own locks stand between the two threads' writes.
void race() {
  void* memory = nullptr;
  CHECK(cudaMalloc(&memory, 4));
  const auto write = [&] {
    nvtxRangeEnd(nvtxRangeStartA("before"));
    CHECK(cudaMemsetAsync(memory, 0, 4, cudaStreamPerThread));
    CHECK(cudaStreamSynchronize(cudaStreamPerThread));
    nvtxRangeEnd(nvtxRangeStartA("after"));
  };
  std::atomic<bool> has_written = false;
  std::thread other([&] {
    while (!has_written.load(std::memory_order_relaxed)) std::this_thread::yield();
    write();
  });
  write();
  has_written.store(true, std::memory_order_relaxed);
  other.join();
}

}  // namespace

int main(int argument_count, char**) {
  if (argument_count > 1) {
    race();
    return 0;
  }
  nvtxRangePushA("never popped");
  static const AnnotatesAtExit annotates_at_exit;
  misuse();
  use_newer_roctx();
  return child_has_devices() ? 0 : 1;
}
