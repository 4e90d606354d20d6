#include "code_base.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <stdexcept>

namespace port {
namespace {

namespace fs = std::filesystem;

// A larger source file is taken to be generated data, and is skipped with a note.
constexpr std::uintmax_t max_file_bytes = 4 << 20;

bool has_source_extension(const fs::path& path) {
  constexpr auto extensions =
      std::to_array<std::string_view>({".cu", ".cuh", ".hip", ".c", ".cc", ".cpp", ".cxx", ".h", ".hh",
                                       ".hpp", ".hxx", ".inl", ".inc", ".ipp", ".tpp"});
  std::string extension = path.extension();
  std::ranges::transform(extension, extension.begin(),
                         [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  return std::ranges::count(extensions, extension) != 0;
}

bool is_build_file(const fs::path& path) {
  constexpr auto names = std::to_array<std::string_view>(
      {"CMakeLists", "Makefile", "makefile", "GNUmakefile", "BUILD", "configure", "meson", "setup"});
  constexpr auto extensions = std::to_array<std::string_view>({".cmake", ".mk", ".bzl", ".in"});
  return std::ranges::count(names, path.stem().string()) != 0 ||
         std::ranges::count(extensions, path.extension().string()) != 0;
}

void add_file(const fs::path& path, const std::string& name, CodeBase& base) {
  const auto skip = [&](const std::string& reason) { base.skipped.push_back({name, reason}); };
  std::error_code error;
  if (!fs::is_regular_file(path, error)) return skip(error ? error.message() : "it is not a regular file");
  const std::uintmax_t bytes = fs::file_size(path, error);
  if (bytes > max_file_bytes) return skip(error ? error.message() : "it is larger than 4 MiB");
  std::string text(bytes, '\0');
  if (!std::ifstream(path, std::ios::binary).read(text.data(), std::ssize(text)))
    return skip(std::strerror(errno));
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
    return skip("it is UTF-16, which the compilers do not read either");
  if (text.find('\0') != std::string::npos) return skip("it is binary");
  // The compilers take a lone CR for the end of a line, too.
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  base.files.push_back({name, std::move(text)});
}

/// One that cannot be read gets no note, since nothing is looked for in it.
void add_build_file(const fs::path& path, const std::string& name, CodeBase& base) {
  CodeBase alone;
  add_file(path, name, alone);
  std::ranges::move(alone.files, std::back_inserter(base.build_files));
}

void add_folder(const fs::path& root, const fs::path& folder, CodeBase& base) {
  std::error_code error;
  for (fs::directory_iterator entry(root / folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    const fs::path name = folder / entry->path().filename();
    std::error_code ignored;
    if (!entry->is_directory(ignored)) {
      if (has_source_extension(name)) {
        add_file(entry->path(), name, base);
      } else if (is_build_file(name)) {
        add_build_file(entry->path(), name, base);
      }
    } else if (entry->is_symlink(ignored)) {
      base.skipped.push_back({name, "it is a link to a folder"});
    } else if (fs::exists(entry->path() / "CMakeCache.txt", ignored)) {
      base.skipped.push_back({name, "it is a build folder"});
    } else if (!name.filename().string().starts_with('.')) {
      add_folder(root, name, base);
    }
  }
  if (error && folder.empty())
    throw std::runtime_error("cannot read " + root.string() + ": " + error.message());
  if (error) base.skipped.push_back({folder, error.message()});
}

}  // namespace

CodeBase read_code_base(const fs::path& root) {
  CodeBase base;
  std::error_code ignored;
  if (fs::is_regular_file(root, ignored)) {
    add_file(root, root.filename(), base);
  } else {
    add_folder(root, {}, base);
  }
  std::ranges::sort(base.files, {}, &CodeBase::File::path);
  std::ranges::sort(base.skipped, {}, &CodeBase::Skipped::path);
  return base;
}

}  // namespace port
