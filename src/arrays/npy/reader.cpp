#include <polygpu/half.hpp>
#include <polygpu/npy.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <vector>

#include "arrays/npy/input_file.hpp"
#include "runtime/device/operation.hpp"

namespace polygpu {
namespace detail {

struct NpyState : npy::InputFile {
  explicit NpyState(const std::string& its_path) : InputFile(its_path, npy::Content::matrix) {}

  [[nodiscard]] std::size_t rows() const noexcept { return header.shape[0]; }
  [[nodiscard]] std::size_t columns() const noexcept { return header.shape[1]; }
};

namespace {

/// Elements of another type or byte order are read and converted so many at a time.
constexpr std::size_t conversion_chunk_elements = std::size_t{1} << 17;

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
    npy::fail_to_read(state.path, problem);
  }
}

template <class Real>
void read_npy_block(const NpyState& state, std::size_t row, std::size_t column,
                    const MatrixView<Real>& block) {
  const Layout layout = state.header.layout;
  const std::size_t rows = state.rows();
  const std::size_t columns = state.columns();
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
  const Layout layout = state.header.layout;
  const std::size_t rows = state.rows();
  const std::size_t columns = state.columns();
  if (storage.size() != rows * columns)
    reject(state.path, " has ", rows * columns, " elements, but the storage has room for ", storage.size());
  read_npy_elements(state, 0, storage);
  return {storage, rows, columns, layout};
}

}  // namespace
}  // namespace detail

NpyReader::NpyReader(const std::string& path) {
  try {
    state_ = std::make_shared<detail::NpyState>(path);
  } catch (const detail::FileError& problem) {
    detail::npy::fail_to_read(path, problem);
  }
}

std::vector<std::size_t> npy_extents(const std::string& path) {
  try {
    return detail::npy::InputFile(path, detail::npy::Content::any).header.shape;
  } catch (const detail::FileError& problem) {
    detail::npy::fail_to_read(path, problem);
  }
}

std::size_t NpyReader::rows() const noexcept { return state_->rows(); }

std::size_t NpyReader::columns() const noexcept { return state_->columns(); }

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
