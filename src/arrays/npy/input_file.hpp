#pragma once

#include <cstddef>
#include <string>

#include "arrays/npy/header.hpp"
#include "support/file.hpp"

namespace polygpu::detail::npy {

/// Owns an open .npy file and its header. Nothing changes after the constructor, and pread keeps no position,
/// so any thread may read through it without a lock. Its functions throw FileError.
class InputFile {
 public:
  /// Reads the header, and checks that the file holds all that it promises.
  InputFile(const std::string& its_path, Content wanted);

  void read(std::size_t offset, void* into, std::size_t bytes) const;

  std::string path;
  Header header{};
  std::size_t data_offset = 0;

 private:
  File file_;
};

[[noreturn]] void fail_to_read(const std::string& path, const FileError& problem);

}  // namespace polygpu::detail::npy
