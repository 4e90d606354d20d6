#include <polygpu/detail/whole_file.hpp>
#include <polygpu/error.hpp>

#include <sys/stat.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <random>
#include <tuple>

#include "common/text.hpp"
#include "support/whole_file.hpp"

namespace polygpu::detail {
namespace {

namespace fs = std::filesystem;
using WriteContents = std::function<void(const AppendBytes&)>;

// What remove_unfinished_files() reads. A signal handler can take no lock, so these are atomics, and the list
// has a fixed size. A file that finds no room in it is written all the same.
constexpr std::size_t max_listed_names = 1024;
std::array<std::atomic<const char*>, max_listed_names> temporary_names;
std::atomic<bool> are_names_being_read = false;

}  // namespace

/// Owns a name beside a target, and removes the file that has it in the end. One thread uses it.
class TemporaryName {
 public:
  explicit TemporaryName(const fs::path& target)
      : path_(std::make_unique<std::string>(target.parent_path() /
                                            text::concat(".polygpu-", std::random_device()(), ".tmp"))) {
    replace_in_list(nullptr, path());
  }
  TemporaryName(const TemporaryName&) = delete;
  TemporaryName& operator=(const TemporaryName&) = delete;
  ~TemporaryName() {
    unlink(path());
    replace_in_list(path(), nullptr);
    // A handler on another thread may still hold the text. The process is ending, so it need not be freed.
    if (are_names_being_read) std::ignore = path_.release();
  }

  [[nodiscard]] const char* path() const noexcept { return path_->c_str(); }

  void move_to(const fs::path& target) const {
    if (std::rename(path(), target.c_str()) != 0) fail_with_errno();
  }

 private:
  static void replace_in_list(const char* before, const char* after) noexcept {
    for (auto& entry : temporary_names) {
      if (const char* expected = before; entry.compare_exchange_strong(expected, after)) return;
    }
  }

  std::unique_ptr<std::string> path_;
};

namespace {

void write_into(const File& file, const WriteContents& write_contents) {
  write_contents([&](const void* data, std::size_t bytes) {
    for (std::size_t done = 0; done < bytes;) {
      const ssize_t count = write(file.descriptor(), static_cast<const char*>(data) + done, bytes - done);
      if (count < 0 && errno != EINTR) fail_with_errno();
      if (count > 0) done += static_cast<std::size_t>(count);
    }
  });
}

void take_permissions_of(const fs::path& target, const File& file) {
  if (struct stat earlier{}; stat(target.c_str(), &earlier) == 0) fchmod(file.descriptor(), earlier.st_mode);
}

/// Makes `file` ready to take the target's place: with its contents on the disk, and the target's
/// permissions.
void fill_replacement(const File& file, const fs::path& target, const WriteFile& write_contents) {
  write_contents(file);
  take_permissions_of(target, file);
  if (fsync(file.descriptor()) != 0) fail_with_errno();
}

/// A file without a name in the target's folder, or null if none can be made there.
std::unique_ptr<File> open_unnamed_beside(const fs::path& target) {
  try {
    return std::make_unique<File>(target.parent_path(), O_WRONLY | O_TMPFILE);
  } catch (const FileError&) {
    return nullptr;
  }
}

/// Returns false if the file could not be made without a name, or could not be given one.
bool replace_with_unnamed_file(const fs::path& target, const WriteFile& write_contents) {
  const std::unique_ptr<File> file = open_unnamed_beside(target);
  if (!file) return false;
  fill_replacement(*file, target, write_contents);
  const std::string handle = text::concat("/proc/self/fd/", file->descriptor());
  const auto link_as = [&](const char* name) {
    return linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
  };
  if (link_as(target.c_str())) return true;
  // A link cannot replace an earlier file, so the new one has a name of its own for a moment.
  const TemporaryName name(target);
  if (!link_as(name.path())) return false;
  name.move_to(target);
  return true;
}

void replace_with_named_file(const fs::path& target, const WriteFile& write_contents) {
  const TemporaryName name(target);
  fill_replacement(File(name.path(), O_WRONLY | O_CREAT | O_EXCL), target, write_contents);
  name.move_to(target);
}

/// The file that writing to `path` replaces. A link is followed, so that the link itself stays. There is none
/// for a special file like /dev/null, which is written in place.
std::optional<fs::path> file_to_replace(const std::string& path) {
  const fs::file_status status = fs::status(path);
  if (fs::is_directory(status)) throw FileError("it is a directory");
  if (!fs::path(path).has_filename()) throw FileError("it does not name a file");
  if (!fs::exists(status)) return fs::path(".") / path;  // so that it always has a parent
  if (access(path.c_str(), W_OK) != 0) fail_with_errno();
  return fs::is_other(status) ? std::nullopt : std::optional(fs::canonical(path));
}

template <class Work>
void naming_file_in_errors(const std::string& path, Work work) {
  try {
    work();
  } catch (const fs::filesystem_error& error) {
    fail_to_write(path, FileError(error.code().message()));
  } catch (const FileError& problem) {
    fail_to_write(path, problem);
  }
}

}  // namespace

void fail_to_write(const std::string& path, const FileError& problem) {
  throw Error(ErrorKind::io, text::concat("cannot write ", path, ": ", problem.what()));
}

void write_whole_file(const std::string& path, const WriteContents& write_contents) {
  write_whole_file_in_any_order(path, [&](const File& file) { write_into(file, write_contents); });
}

void write_whole_file_in_any_order(const std::string& path, const WriteFile& write_contents) {
  naming_file_in_errors(path, [&] {
    const std::optional<fs::path> target = file_to_replace(path);
    if (!target) return write_contents(File(path, O_WRONLY));
    if (!replace_with_unnamed_file(*target, write_contents)) replace_with_named_file(*target, write_contents);
  });
}

SharedFile::SharedFile(std::string path) : path_(std::move(path)) {
  naming_file_in_errors(path_, [&] {
    const std::optional<fs::path> target = file_to_replace(path_);
    if (!target) throw FileError("it is a pipe or a device, which several processes cannot write together");
    target_ = fs::absolute(*target);  // The others may be in other folders.
    name_ = std::make_unique<TemporaryName>(target_);
    take_permissions_of(target_, File(name_->path(), O_WRONLY | O_CREAT | O_EXCL));
  });
}

SharedFile::~SharedFile() = default;

std::string SharedFile::unfinished_path() const { return name_->path(); }

void SharedFile::write_part(const std::string& path, const std::string& unfinished_path,
                            const WriteFile& write) {
  naming_file_in_errors(path, [&] {
    if (!fs::exists(unfinished_path))
      throw FileError("this process does not see the same file system as the first");
    const File file(unfinished_path, O_WRONLY);
    write(file);
    if (fsync(file.descriptor()) != 0) fail_with_errno();
  });
}

void SharedFile::finish() const {
  naming_file_in_errors(path_, [&] { name_->move_to(target_); });
}

void require_writable_file(const std::string& path) {
  naming_file_in_errors(path, [&] {
    const std::optional<fs::path> target = file_to_replace(path);
    if (!target || open_unnamed_beside(*target)) return;
    const TemporaryName name(*target);
    const File trial(name.path(), O_WRONLY | O_CREAT | O_EXCL);  // throws if the folder takes no new file
  });
}

void remove_unfinished_files() noexcept {
  are_names_being_read = true;
  for (const auto& entry : temporary_names) {
    if (const char* path = entry) unlink(path);
  }
}

}  // namespace polygpu::detail
