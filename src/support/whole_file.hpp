// More ways to write a file that appears whole or not at all. See <polygpu/detail/whole_file.hpp>.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "support/file.hpp"

namespace polygpu::detail {

using WriteFile = std::function<void(const File&)>;

/// Like write_whole_file(), for contents that are written at offsets.
void write_whole_file_in_any_order(const std::string& path, const WriteFile& write_contents);

[[noreturn]] void fail_to_write(const std::string& path, const FileError& problem);

class TemporaryName;

/// A file that several processes write. One of them owns this, which makes the file under a temporary name,
/// and removes it unless it is finished. Errors name the file and the cause.
class SharedFile {
 public:
  explicit SharedFile(std::string path);
  SharedFile(const SharedFile&) = delete;
  SharedFile& operator=(const SharedFile&) = delete;
  ~SharedFile();

  [[nodiscard]] std::string unfinished_path() const;
  /// Each process calls this, and returns with its part on the disk.
  static void write_part(const std::string& path, const std::string& unfinished_path, const WriteFile& write);
  /// Puts the file in the place of any earlier one.
  void finish() const;

 private:
  std::string path_;
  std::string target_;
  std::unique_ptr<TemporaryName> name_;
};

}  // namespace polygpu::detail
