#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <span>
#include <stdexcept>
#include <string>
#include <system_error>

namespace polygpu::detail {

/// What is wrong with a file, without its name.
struct FileError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

[[noreturn]] inline void fail_with_errno() { throw FileError(std::generic_category().message(errno)); }

/// Owns an open file descriptor.
class File {
 public:
  /// Read and write for all, less what the umask takes away.
  static constexpr mode_t new_file_mode = 0666;

  File(const std::string& path, int flags)
      : descriptor_(open(path.c_str(), flags | O_CLOEXEC, new_file_mode)) {
    if (descriptor_ < 0) fail_with_errno();
  }
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() { close(descriptor_); }

  [[nodiscard]] int descriptor() const noexcept { return descriptor_; }

  void write_at(std::size_t offset, std::span<const std::byte> bytes) const {
    for (std::size_t done = 0; done < bytes.size();) {
      const ssize_t count =
          pwrite(descriptor_, bytes.data() + done, bytes.size() - done, static_cast<off_t>(offset + done));
      if (count < 0 && errno != EINTR) fail_with_errno();
      if (count > 0) done += static_cast<std::size_t>(count);
    }
  }

 private:
  int descriptor_;
};

}  // namespace polygpu::detail
