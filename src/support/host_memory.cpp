#include "support/host_memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <new>
#include <string>

namespace polygpu::detail {
namespace {

/// A batch system sets its limit on a group above the process's own, so all on the way count. A group without
/// a limit has "max" or a huge number.
std::size_t least_limit(std::filesystem::path folder, const std::filesystem::path& group, const char* file) {
  std::size_t least = SIZE_MAX;
  for (const std::filesystem::path& name : group) {
    folder /= name.relative_path();
    if (std::size_t limit = 0; std::ifstream(folder / file) >> limit) least = std::min(least, limit);
  }
  return least;
}

}  // namespace

std::size_t usable_host_bytes(const std::filesystem::path& root) {
  auto bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  const std::filesystem::path mounts = root / "sys/fs/cgroup";
  std::ifstream groups(root / "proc/self/cgroup");
  // Version 1 has a line for each controller, and version 2 a single line that names none.
  for (std::string id, controller, group; std::getline(groups, id, ':') &&
                                          std::getline(groups, controller, ':') &&
                                          std::getline(groups, group);) {
    if (controller.empty()) bytes = std::min(bytes, least_limit(mounts, group, "memory.max"));
    if (controller == "memory")
      bytes = std::min(bytes, least_limit(mounts / controller, group, "memory.limit_in_bytes"));
  }
  return bytes;
}

HostPages::HostPages(std::size_t bytes) {
  if (bytes == 0) return;
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  madvise(memory, bytes, MADV_HUGEPAGE);
  bytes_ = {static_cast<std::byte*>(memory), bytes};
}

HostPages::~HostPages() {
  if (!bytes_.empty()) munmap(bytes_.data(), bytes_.size());
}

}  // namespace polygpu::detail
