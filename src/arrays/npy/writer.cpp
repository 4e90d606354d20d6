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
using namespace detail::npy;

void write_all(const File& file, const void* data, std::size_t bytes) {
  for (std::size_t done = 0; done < bytes;) {
    const ssize_t count = write(file.descriptor(), static_cast<const char*>(data) + done, bytes - done);
    if (count < 0 && errno != EINTR) fail_with_errno();
    if (count > 0) done += static_cast<std::size_t>(count);
  }
}

void write_matrix(const File& file, const detail::RawMatrix& matrix) {
  const std::string preamble =
      make_preamble({{'f', matrix.element_bytes, false}, matrix.layout, matrix.rows, matrix.columns});
  write_all(file, preamble.data(), preamble.size());
  const detail::Region lines = detail::Transfer{matrix.region(), matrix.region()}.flattened().from;
  for (std::size_t line = 0; line < lines.rows && lines.row_bytes != 0; ++line)
    write_all(file, lines.data + line * lines.pitch, lines.row_bytes);
}

/// A file beside its target that takes the target's place on commit(), and otherwise disappears.
class Draft {
 public:
  // A link is followed, so that the file it names is replaced and not the link.
  explicit Draft(const std::string& path)
      : target_(fs::exists(path) ? fs::canonical(path) : fs::path(path)),
        draft_(target_.parent_path() / text::concat(".polygpu-", std::random_device()(), ".tmp")),
        file_(draft_, O_WRONLY | O_CREAT | O_EXCL) {}
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() { unlink(draft_.c_str()); }

  [[nodiscard]] const File& file() const noexcept { return file_; }

  void commit() const {
    if (struct stat earlier{}; stat(target_.c_str(), &earlier) == 0)
      fchmod(file_.descriptor(), earlier.st_mode);
    if (fsync(file_.descriptor()) != 0 || std::rename(draft_.c_str(), target_.c_str()) != 0)
      fail_with_errno();
  }

 private:
  fs::path target_;
  fs::path draft_;
  File file_;
};

/// Runs write(is_special) for a path that could be written, where special files are those like /dev/null,
/// which must not be replaced.
template <class Write>
void writing(const std::string& path, Write write) {
  try {
    const fs::file_status status = fs::status(path);
    if (fs::is_directory(status)) throw Problem("it is a directory");
    if (!fs::path(path).has_filename()) throw Problem("it does not name a file");
    if (fs::exists(status) && access(path.c_str(), W_OK) != 0) fail_with_errno();
    write(fs::is_other(status));
  } catch (const fs::filesystem_error& error) {
    throw Error(ErrorKind::io, text::concat("cannot write ", path, ": ", error.code().message()));
  } catch (const Problem& problem) {
    throw Error(ErrorKind::io, text::concat("cannot write ", path, ": ", problem.what()));
  }
}

void write_raw(const std::string& path, const detail::RawMatrix& matrix) {
  if (matrix.space == MemorySpace::device)
    detail::reject("cannot write ", path, ": the matrix is in device memory");
  writing(path, [&](bool is_special) {
    if (is_special) return write_matrix(File(path, O_WRONLY), matrix);
    const Draft draft(path);
    write_matrix(draft.file(), matrix);
    draft.commit();
  });
}

}  // namespace

void write_npy(const std::string& path, const MatrixView<const float>& matrix) {
  write_raw(path, detail::Access::state(matrix));
}

void write_npy(const std::string& path, const MatrixView<const double>& matrix) {
  write_raw(path, detail::Access::state(matrix));
}

void require_writable(const std::string& path) {
  writing(path, [&](bool is_special) {
    if (!is_special) const Draft trial(path);
  });
}

}  // namespace polygpu
