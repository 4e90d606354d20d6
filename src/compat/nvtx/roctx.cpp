#include <polygpu/port/roctx.h>
#include <polygpu/port/roctx_sdk.h>

#include <unistd.h>

#include "compat/nvtx/annotations.hpp"

namespace annotations = polygpu::port::annotations;

namespace {

constexpr annotations::Domain roctx_domain;

}  // namespace

uint32_t roctx_version_major() { return ROCTX_VERSION_MAJOR; }
uint32_t roctx_version_minor() { return ROCTX_VERSION_MINOR; }

void roctxMarkA(const char* message) { annotations::mark({roctx_domain, message}); }
int roctxRangePushA(const char* message) { return annotations::push({roctx_domain, message}); }
int roctxRangePop() { return annotations::pop(roctx_domain); }
roctx_range_id_t roctxRangeStartA(const char* message) { return annotations::start({roctx_domain, message}); }
void roctxRangeStop(roctx_range_id_t range) { annotations::stop(range); }

int roctxGetThreadId(roctx_thread_id_t* thread) {
  if (thread == nullptr) return -1;
  *thread = static_cast<roctx_thread_id_t>(gettid());
  return 0;
}

// What a pause covers is the tool's choice. Here it is all threads.
int roctxProfilerPause(roctx_thread_id_t) {
  annotations::set_paused(true);
  return 0;
}

int roctxProfilerResume(roctx_thread_id_t) {
  annotations::set_paused(false);
  return 0;
}

int roctxNameOsThread(const char* name) {
  annotations::name_thread(gettid(), name);
  return 0;
}

int roctxNameHsaAgent(const char* name, const hsa_agent_s* agent) {
  annotations::name_resource("agent", reinterpret_cast<std::uintptr_t>(agent), name);
  return 0;
}

int roctxNameHipDevice(const char* name, int device) {
  annotations::name_resource("device", static_cast<std::uint64_t>(device), name);
  return 0;
}

int roctxNameHipStream(const char* name, const struct ihipStream_t* stream) {
  annotations::name_resource("stream", reinterpret_cast<std::uintptr_t>(stream), name);
  return 0;
}
