// Finds and reads a folder's source files.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace port {

struct CodeBase {
  struct File {
    std::string path;  ///< From the root.
    std::string text;
  };
  struct Skipped {
    std::string path;
    std::string reason;
  };

  std::vector<File> files;  ///< By path.
  std::vector<File> build_files;
  std::vector<Skipped> skipped;
};

/// `root` is a folder or one file. Throws if it cannot be read.
CodeBase read_code_base(const std::filesystem::path& root);

}  // namespace port
