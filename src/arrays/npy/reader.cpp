#include <polygpu/half.hpp>
#include <polygpu/npy.hpp>

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <cmath>
#include <cstring>
#include <vector>

#include "arrays/npy/header.hpp"
#include "runtime/device/operation.hpp"
#include "support/file.hpp"

namespace polygpu {
namespace detail {

/// Owns an open .npy file and its header. Nothing changes once NpyReader's constructor has filled it in, and
/// pread keeps no position, so any thread may read through it without a lock.
struct NpyState {
  // Without O_NONBLOCK, opening a pipe that nobody writes would hang.
  explicit NpyState(const std::string& its_path) : path(its_path), file(its_path, O_RDONLY | O_NONBLOCK) {}

  void read(std::size_t offset, void* into, std::size_t bytes) const {
    for (std::size_t done = 0; done < bytes;) {
      const ssize_t count = pread(file.descriptor(), static_cast<char*>(into) + done, bytes - done,
                                  static_cast<off_t>(offset + done));
      if (count < 0 && errno == EINTR) continue;
      if (count < 0) fail_with_errno();
      if (count == 0) throw FileError("it was truncated while it was being read");
      done += static_cast<std::size_t>(count);
    }
  }

  std::string path;
  File file;
  npy::Header header{};
  std::size_t data_offset = 0;
};

namespace {

/// A damaged length must not make the reader allocate gigabytes.
constexpr std::size_t max_header_bytes = std::size_t{1} << 20;
/// Elements of another type or byte order are read and converted so many at a time.
constexpr std::size_t conversion_chunk_elements = std::size_t{1} << 17;

std::size_t regular_file_bytes(const File& file) {
  struct stat facts{};
  if (fstat(file.descriptor(), &facts) != 0) fail_with_errno();
  if (S_ISDIR(facts.st_mode)) throw FileError("it is a directory");
  if (!S_ISREG(facts.st_mode))
    throw FileError("it is a pipe or a device, whose size cannot be checked; save it to a file first");
  return static_cast<std::size_t>(facts.st_size);
}

/// Checks the start of the file, and returns the offset and the length of the header's dictionary.
std::pair<std::size_t, std::size_t> read_preamble(const NpyState& state, std::size_t file_bytes) {
  std::string start(std::min(file_bytes, npy::later_dictionary_offset), '\0');
  state.read(0, start.data(), start.size());
  if (start.empty()) throw FileError("it is empty");
  if (start.starts_with("PK"))
    throw FileError("it is a zip archive such as an .npz file; save one array with numpy.save");
  if (!npy::magic.starts_with(start.substr(0, npy::magic.size())))
    throw FileError("it is not an .npy file: NumPy's magic string is missing");
  if (start.size() < npy::later_dictionary_offset) throw FileError("it is truncated inside its header");

  const auto byte = [&](std::size_t at) { return std::size_t{static_cast<unsigned char>(start[at])}; };
  const std::size_t major_version = byte(npy::version_offset);
  const std::size_t minor_version = byte(npy::version_offset + 1);
  if (major_version < 1 || major_version > 3 || minor_version != 0) {
    throw FileError(text::concat("it has format version ", major_version, '.', minor_version,
                                 ", but only 1.0, 2.0 and 3.0 are known"));
  }
  const std::size_t offset =
      major_version == 1 ? npy::version_1_dictionary_offset : npy::later_dictionary_offset;
  std::size_t length = 0;
  for (std::size_t place = 0; npy::length_offset + place < offset; ++place)
    length |= byte(npy::length_offset + place) << (CHAR_BIT * place);
  if (length > file_bytes - offset)
    throw FileError(text::concat("it is truncated inside its header, which claims ", length, " bytes"));
  if (length > max_header_bytes)
    throw FileError(text::concat("its header of ", length, " bytes is longer than the limit of 1 MiB"));
  return {offset, length};
}

void read_npy_header(NpyState& state) {
  const std::size_t file_bytes = regular_file_bytes(state.file);
  const auto [offset, length] = read_preamble(state, file_bytes);
  std::string dictionary(length, '\0');
  state.read(offset, dictionary.data(), length);
  state.header = npy::parse_header(dictionary);
  state.data_offset = offset + length;

  const npy::Header& header = state.header;
  const std::size_t present = file_bytes - state.data_offset;
  std::size_t promised = 0;
  const bool overflows = __builtin_mul_overflow(header.rows, header.columns, &promised) ||
                         __builtin_mul_overflow(promised, header.type.bytes, &promised);
  if (overflows || promised > present) {
    throw FileError(text::concat("it is truncated: its header promises ", header.rows, " x ", header.columns,
                                 ' ', header.type.name(), " elements (",
                                 overflows ? "over 2^64" : std::to_string(promised),
                                 " bytes), but the file holds ", present, " bytes of data"));
  }
}

/// Rounds, but refuses to make an infinity of a finite number.
template <class Real, class Number>
Real convert_element(Number number) {
  const auto converted = static_cast<Real>(number);
  if constexpr (std::is_same_v<Number, double> && std::is_same_v<Real, float>) {
    if (std::isinf(converted) && std::isfinite(number))
      throw FileError(
          text::concat("it holds ", number, ", which is too large for a float; read it as double"));
  }
  return converted;
}

/// Fills `values` from element `start` on, in a file whose elements are of type `Stored`.
template <class Stored, class Real>
void read_as(const NpyState& state, std::size_t start, std::span<Real> values) {
  const std::size_t offset = state.data_offset + start * sizeof(Stored);
  const bool is_swapped = state.header.type.is_swapped;
  if (std::is_same_v<Stored, Real> && !is_swapped)
    return state.read(offset, values.data(), values.size_bytes());

  std::vector<std::array<std::byte, sizeof(Stored)>> chunk;
  for (std::size_t first = 0; first < values.size(); first += chunk.size()) {
    chunk.resize(std::min(conversion_chunk_elements, values.size() - first));
    state.read(offset + first * sizeof(Stored), chunk.data(), chunk.size() * sizeof(Stored));
    std::ranges::transform(chunk, values.subspan(first).begin(), [&](auto bytes) {
      if (is_swapped) std::ranges::reverse(bytes);
      using Number = std::conditional_t<std::is_same_v<Stored, Half>, float, Stored>;
      return convert_element<Real>(static_cast<Number>(std::bit_cast<Stored>(bytes)));
    });
  }
}

/// Reads as the one of the listed types that has the file's element size.
template <class Stored, class... Others, class Real>
void read_as_one_of(const NpyState& state, std::size_t start, std::span<Real> values) {
  if (sizeof(Stored) == state.header.type.bytes) return read_as<Stored>(state, start, values);
  if constexpr (sizeof...(Others) != 0) read_as_one_of<Others...>(state, start, values);
}

[[noreturn]] void fail_to_read(const std::string& path, const FileError& problem) {
  throw Error(ErrorKind::io, text::concat("cannot read ", path, ": ", problem.what()));
}

template <class Real>
void read_npy_elements(const NpyState& state, std::size_t start, std::span<Real> values) {
  const char kind = state.header.type.kind;
  try {
    if (kind == 'f') {
      read_as_one_of<Half, float, double>(state, start, values);
    } else if (kind == 'i') {
      read_as_one_of<std::int8_t, std::int16_t, std::int32_t, std::int64_t>(state, start, values);
    } else {
      read_as_one_of<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(state, start, values);
    }
  } catch (const FileError& problem) {
    fail_to_read(state.path, problem);
  }
}

template <class Real>
void read_npy_block(const NpyState& state, std::size_t row, std::size_t column,
                    const MatrixView<Real>& block) {
  const auto& [type, layout, rows, columns] = state.header;
  if (block.layout() != layout || block.memory_space() == MemorySpace::device)
    reject("a block of ", state.path, " must be in host memory, and have the file's layout");
  if (row > rows || block.rows() > rows - row || column > columns || block.columns() > columns - column)
    reject("the block does not lie inside ", state.path, ", which is ", rows, " x ", columns);
  if (block.rows() == 0 || block.columns() == 0) return;

  const bool by_rows = layout == Layout::row_major;
  const std::size_t pitch = by_rows ? columns : rows;
  const std::size_t start = by_rows ? row * pitch + column : column * pitch + row;
  const auto lines = by_rows ? block : block.transposed();
  if (lines.columns() == pitch && lines.leading_dimension() == pitch)
    return read_npy_elements(state, start, std::span(block.data(), lines.rows() * pitch));
  for (std::size_t line = 0; line < lines.rows(); ++line)
    read_npy_elements(state, start + line * pitch, std::span(&lines(line, 0), lines.columns()));
}

template <class Real>
MatrixView<Real> read_npy_matrix(const NpyState& state, std::span<Real> storage) {
  const auto& [type, layout, rows, columns] = state.header;
  if (storage.size() != rows * columns)
    reject(state.path, " has ", rows * columns, " elements, but the storage has room for ", storage.size());
  read_npy_elements(state, 0, storage);
  return {storage, rows, columns, layout};
}

}  // namespace
}  // namespace detail

NpyReader::NpyReader(const std::string& path) {
  try {
    auto state = std::make_shared<detail::NpyState>(path);
    detail::read_npy_header(*state);
    state_ = std::move(state);
  } catch (const detail::FileError& problem) {
    detail::fail_to_read(path, problem);
  }
}

std::size_t NpyReader::rows() const noexcept { return state_->header.rows; }

std::size_t NpyReader::columns() const noexcept { return state_->header.columns; }

Layout NpyReader::layout() const noexcept { return state_->header.layout; }

std::string NpyReader::type_name() const { return state_->header.type.name(); }

bool NpyReader::fits_float() const noexcept {
  return state_->header.type.kind == 'f' && state_->header.type.bytes <= sizeof(float);
}

MatrixView<float> NpyReader::read(std::span<float> storage) const {
  return detail::read_npy_matrix(*state_, storage);
}

MatrixView<double> NpyReader::read(std::span<double> storage) const {
  return detail::read_npy_matrix(*state_, storage);
}

void NpyReader::read_block(std::size_t row, std::size_t column, const MatrixView<float>& block) const {
  detail::read_npy_block(*state_, row, column, block);
}

void NpyReader::read_block(std::size_t row, std::size_t column, const MatrixView<double>& block) const {
  detail::read_npy_block(*state_, row, column, block);
}

}  // namespace polygpu
