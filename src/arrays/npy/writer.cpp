#include <polygpu/npy.hpp>

#include <sys/stat.h>

#include <atomic>
#include <cstdio>
#include <filesystem>
#include <random>

#include "arrays/npy/file.hpp"
#include "runtime/device/operation.hpp"
#include "runtime/memory/regions.hpp"

namespace polygpu {
namespace {

namespace fs = std::filesystem;
using detail::npy::fail_with_errno;
using detail::npy::File;
using detail::npy::FileError;

void write_all(const File& file, const void* data, std::size_t bytes) {
  for (std::size_t done = 0; done < bytes;) {
    const ssize_t count = write(file.descriptor(), static_cast<const char*>(data) + done, bytes - done);
    if (count < 0 && errno != EINTR) fail_with_errno();
    if (count > 0) done += static_cast<std::size_t>(count);
  }
}

void write_npy_contents(const File& file, const detail::RawMatrix& matrix) {
  const detail::npy::ElementType type{.kind = 'f', .bytes = matrix.element_bytes, .is_swapped = false};
  const std::string preamble = detail::npy::make_preamble({type, matrix.layout, matrix.rows, matrix.columns});
  write_all(file, preamble.data(), preamble.size());
  // Lines without gaps between them become one, and so take one write.
  const detail::Region lines = detail::Transfer{matrix.region(), matrix.region()}.flattened().from;
  for (std::size_t line = 0; line < lines.rows && lines.row_bytes != 0; ++line)
    write_all(file, lines.data + line * lines.pitch, lines.row_bytes);
}

/// Owns a temporary file beside its target, which takes the target's place on commit(), and otherwise
/// disappears.
class ReplacementFile {
 public:
  // A link is followed, so that the file it names is replaced and not the link.
  explicit ReplacementFile(const std::string& path)
      : target_(fs::exists(path) ? fs::canonical(path) : fs::path(path)),
        temporary_(target_.parent_path() / text::concat(".polygpu-", std::random_device()(), ".tmp")),
        file_(temporary_, O_WRONLY | O_CREAT | O_EXCL) {}
  ReplacementFile(const ReplacementFile&) = delete;
  ReplacementFile& operator=(const ReplacementFile&) = delete;
  ~ReplacementFile() { unlink(temporary_.c_str()); }

  [[nodiscard]] const File& file() const noexcept { return file_; }

  void commit() const {
    if (struct stat earlier{}; stat(target_.c_str(), &earlier) == 0)
      fchmod(file_.descriptor(), earlier.st_mode);
    if (fsync(file_.descriptor()) != 0 || std::rename(temporary_.c_str(), target_.c_str()) != 0)
      fail_with_errno();
  }

 private:
  fs::path target_;
  fs::path temporary_;
  File file_;
};

/// Runs write(is_special) for a path that could be written, where special files are those like /dev/null,
/// which must not be replaced.
template <class Write>
void with_writable_path(const std::string& path, Write write) {
  try {
    const fs::file_status status = fs::status(path);
    if (fs::is_directory(status)) throw FileError("it is a directory");
    if (!fs::path(path).has_filename()) throw FileError("it does not name a file");
    if (fs::exists(status) && access(path.c_str(), W_OK) != 0) fail_with_errno();
    write(fs::is_other(status));
  } catch (const fs::filesystem_error& error) {
    throw Error(ErrorKind::io, text::concat("cannot write ", path, ": ", error.code().message()));
  } catch (const FileError& problem) {
    throw Error(ErrorKind::io, text::concat("cannot write ", path, ": ", problem.what()));
  }
}

void write_npy_file(const std::string& path, const detail::RawMatrix& matrix) {
  if (matrix.space == MemorySpace::device)
    detail::reject("cannot write ", path, ": the matrix is in device memory");
  with_writable_path(path, [&](bool is_special) {
    if (is_special) return write_npy_contents(File(path, O_WRONLY), matrix);
    const ReplacementFile replacement(path);
    write_npy_contents(replacement.file(), matrix);
    replacement.commit();
  });
}

}  // namespace

void write_npy(const std::string& path, const MatrixView<const float>& matrix) {
  write_npy_file(path, detail::Access::state(matrix));
}

void write_npy(const std::string& path, const MatrixView<const double>& matrix) {
  write_npy_file(path, detail::Access::state(matrix));
}

void require_writable(const std::string& path) {
  with_writable_path(path, [&](bool is_special) {
    if (is_special) return;
    const ReplacementFile trial(path);  // throws if the folder takes no new file
  });
}

}  // namespace polygpu
