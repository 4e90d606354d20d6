#include "support/host_memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <new>
#include <string>

namespace polygpu::detail {

std::size_t usable_host_bytes() {
  auto bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    constexpr std::string_view of_version_2 = "0::";
    if (!line.starts_with(of_version_2)) continue;
    // A batch system sets the limit on a group above the process's own. Where there is none, the file says
    // "max".
    std::filesystem::path group = "/sys/fs/cgroup";
    for (const auto& name : std::filesystem::path(line.substr(of_version_2.size()))) {
      group /= name.relative_path();
      if (std::size_t limit = 0; std::ifstream(group / "memory.max") >> limit) bytes = std::min(bytes, limit);
    }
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
