// A stand-in for two AMD GPUs, beneath AMD's real HIP runtime and ROCr. Preloaded into a program, it takes
// the place of the kernel's driver: these functions turn the runtime's calls of the C library and of libdrm
// to it. Queues, signals, copies and fills work, and the program's own kernels are not executed.
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <libdrm/amdgpu.h>
#include <linux/kfd_ioctl.h>
#include <sys/ioctl.h>

#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <string>
#include <string_view>

#include "clock.hpp"
#include "driver.hpp"

namespace {

/// The function that one of ours hides.
template <class Function>
Function* hidden(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

std::string with_our_topology(std::string_view path) {
  constexpr std::string_view real_topology = "/sys/devices/virtual/kfd/kfd/topology";
  if (!path.starts_with(real_topology)) return std::string(path);
  return std::string(STAND_IN_TOPOLOGY).append(path.substr(real_topology.size()));
}

int open_driver() { return fcntl(stand_in::Driver::instance().file(), F_DUPFD_CLOEXEC, 0); }

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved names
extern "C" {

int open(const char* path, int flags, ...) {
  const std::string_view name = path;
  if (name == "/dev/kfd" || name.starts_with("/dev/dri/renderD")) return open_driver();
  std::va_list rest;
  va_start(rest, flags);
  const bool creates = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
  const mode_t mode = creates ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return hidden<int(const char*, int, ...)>("open")(path, flags, mode);
}

FILE* fopen(const char* path, const char* mode) {
  return hidden<FILE*(const char*, const char*)>("fopen")(with_our_topology(path).c_str(), mode);
}

DIR* opendir(const char* path) {
  return hidden<DIR*(const char*)>("opendir")(with_our_topology(path).c_str());
}

int ioctl(int file, unsigned long request, ...) noexcept {
  std::va_list rest;
  va_start(rest, request);
  void* const arguments = va_arg(rest, void*);
  va_end(rest);
  if (_IOC_TYPE(request) != AMDKFD_IOCTL_BASE)
    return hidden<int(int, unsigned long, ...)>("ioctl")(file, request, arguments);
  errno = stand_in::Driver::instance().answer(request, arguments);
  return errno == 0 ? 0 : -1;
}

int drmOpenRender(int /*minor*/) { return open_driver(); }

int amdgpu_device_initialize(int /*file*/, std::uint32_t* /*major*/, std::uint32_t* /*minor*/,
                             amdgpu_device_handle* device) {
  *device = reinterpret_cast<amdgpu_device_handle>(&stand_in::Driver::instance());
  return 0;
}

int amdgpu_device_deinitialize(amdgpu_device_handle /*device*/) { return 0; }

int amdgpu_device_get_fd(amdgpu_device_handle /*device*/) { return open_driver(); }

const char* amdgpu_get_marketing_name(amdgpu_device_handle /*device*/) { return "Stand-in AMD GPU"; }

int amdgpu_query_gpu_info(amdgpu_device_handle /*device*/, amdgpu_gpu_info* info) {
  *info = {};
  info->gpu_counter_freq = stand_in::gpu_ticks_per_second / 1000;
  return 0;
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
