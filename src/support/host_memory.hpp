#pragma once

#include <cstddef>
#include <filesystem>
#include <span>

namespace polygpu::detail {

/// The machine's memory, or less where the process's control group has a limit. /proc and /sys are in `root`.
std::size_t usable_host_bytes(const std::filesystem::path& root = "/");

/// Owns a large stretch of host memory that nothing has touched yet. It asks for huge pages, with which a
/// gigabyte is filled and freed several times sooner.
class HostPages {
 public:
  /// Throws std::bad_alloc.
  explicit HostPages(std::size_t bytes);
  HostPages(const HostPages&) = delete;
  HostPages& operator=(const HostPages&) = delete;
  ~HostPages();

  [[nodiscard]] std::span<std::byte> bytes() const noexcept { return bytes_; }

 private:
  std::span<std::byte> bytes_;
};

}  // namespace polygpu::detail
