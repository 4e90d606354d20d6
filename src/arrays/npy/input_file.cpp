#include "arrays/npy/input_file.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <climits>
#include <utility>

#include "support/errors.hpp"

namespace polygpu::detail::npy {
namespace {

/// A damaged length must not make the reader allocate gigabytes.
constexpr std::size_t max_header_bytes = std::size_t{1} << 20;

std::size_t regular_file_bytes(const File& file) {
  struct stat facts{};
  if (fstat(file.descriptor(), &facts) != 0) fail_with_errno();
  if (S_ISDIR(facts.st_mode)) throw FileError("it is a directory");
  if (!S_ISREG(facts.st_mode))
    throw FileError("it is a pipe or a device, whose size cannot be checked; save it to a file first");
  return static_cast<std::size_t>(facts.st_size);
}

/// Checks the start of the file, and returns the offset and the length of the header's dictionary.
std::pair<std::size_t, std::size_t> read_preamble(const InputFile& file, std::size_t file_bytes) {
  std::string start(std::min(file_bytes, later_dictionary_offset), '\0');
  file.read(0, start.data(), start.size());
  if (start.empty()) throw FileError("it is empty");
  if (start.starts_with("PK"))
    throw FileError("it is a zip archive such as an .npz file; save one array with numpy.save");
  if (!magic.starts_with(start.substr(0, magic.size())))
    throw FileError("it is not an .npy file: NumPy's magic string is missing");
  if (start.size() < later_dictionary_offset) throw FileError("it is truncated inside its header");

  const auto byte = [&](std::size_t at) { return std::size_t{static_cast<unsigned char>(start[at])}; };
  const std::size_t major_version = byte(version_offset);
  const std::size_t minor_version = byte(version_offset + 1);
  if (major_version < 1 || major_version > 3 || minor_version != 0) {
    throw FileError(text::concat("it has format version ", major_version, '.', minor_version,
                                 ", but only 1.0, 2.0 and 3.0 are known"));
  }
  const std::size_t offset = major_version == 1 ? version_1_dictionary_offset : later_dictionary_offset;
  std::size_t length = 0;
  for (std::size_t place = 0; length_offset + place < offset; ++place)
    length |= byte(length_offset + place) << (CHAR_BIT * place);
  if (length > file_bytes - offset)
    throw FileError(text::concat("it is truncated inside its header, which claims ", length, " bytes"));
  if (length > max_header_bytes)
    throw FileError(text::concat("its header of ", length, " bytes is longer than the limit of 1 MiB"));
  return {offset, length};
}

}  // namespace

// Without O_NONBLOCK, opening a pipe that nobody writes would hang.
InputFile::InputFile(const std::string& its_path, Content wanted)
    : path(its_path), file_(its_path, O_RDONLY | O_NONBLOCK) {
  const std::size_t file_bytes = regular_file_bytes(file_);
  const auto [offset, length] = read_preamble(*this, file_bytes);
  std::string dictionary(length, '\0');
  read(offset, dictionary.data(), length);
  header = parse_header(dictionary, wanted);
  data_offset = offset + length;

  const std::size_t present = file_bytes - data_offset;
  std::size_t promised = std::ranges::count(header.shape, 0) == 0 ? header.type.bytes : 0;
  const bool overflows = std::ranges::any_of(
      header.shape, [&](std::size_t extent) { return __builtin_mul_overflow(promised, extent, &promised); });
  if (overflows || promised > present) {
    throw FileError(text::concat("it is truncated: its header promises ", text::join(header.shape, " x "),
                                 ' ', header.type.name(), " elements (",
                                 overflows ? "over 2^64" : std::to_string(promised),
                                 " bytes), but the file holds ", present, " bytes of data"));
  }
}

void InputFile::read(std::size_t offset, void* into, std::size_t bytes) const {
  for (std::size_t done = 0; done < bytes;) {
    const ssize_t count = pread(file_.descriptor(), static_cast<char*>(into) + done, bytes - done,
                                static_cast<off_t>(offset + done));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail_with_errno();
    if (count == 0) throw FileError("it was truncated while it was being read");
    done += static_cast<std::size_t>(count);
  }
}

void fail_to_read(const std::string& path, const FileError& problem) {
  throw Error(ErrorKind::io, text::concat("cannot read ", path, ": ", problem.what()));
}

}  // namespace polygpu::detail::npy
