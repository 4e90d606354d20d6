// Matrices in NumPy's .npy files.
#pragma once

#include <polygpu/matrix.hpp>
#include <polygpu/matrix_source.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace polygpu {

class Communicator;

namespace detail {

struct NpyState;

/// The arguments of write_npy_in_blocks(), without their element type.
struct NpyBlocks {
  template <class Real>
  static NpyBlocks of(std::size_t rows, std::size_t columns,
                      const std::function<void(const MatrixSink<Real>&)>& produce) {
    static_assert(std::is_same_v<Real, float> || std::is_same_v<Real, double>,
                  "the file holds float or double");
    return {rows, columns, sizeof(Real), [&produce](const BlockAccess& write) {
              produce([&](std::size_t row, std::size_t column, const MatrixView<const Real>& block) {
                write(row, column, Access::state(block));
              });
            }};
  }

  std::size_t rows, columns, element_bytes;
  std::function<void(const BlockAccess&)> produce;
};

void write_npy_blocks(const std::string& path, const NpyBlocks& blocks);
void write_npy_blocks(const Communicator& ranks, const std::string& path, const NpyBlocks& blocks);

}  // namespace detail

/// An open .npy file of format 1.0 to 3.0 with a two-dimensional array of floats, integers or booleans, in
/// either order and either byte order.
class NpyReader {
 public:
  /// Reads and checks the header alone. Throws an error that names the file and the cause if it is anything
  /// else, or holds less than its header promises.
  explicit NpyReader(const std::string& path);

  [[nodiscard]] std::size_t rows() const noexcept;
  [[nodiscard]] std::size_t columns() const noexcept;
  [[nodiscard]] Layout layout() const noexcept;
  /// NumPy's name for the element type, such as "float32" or "uint8".
  [[nodiscard]] std::string type_name() const;
  /// Whether the elements are float16 or float32.
  [[nodiscard]] bool fits_float() const noexcept;

  /// Converts the elements into `storage`, which must have room for exactly all of them, in the file's
  /// layout. They are rounded to its type; a finite one that is too large for that is an error.
  [[nodiscard]] MatrixView<float> read(std::span<float> storage) const;
  [[nodiscard]] MatrixView<double> read(std::span<double> storage) const;

  /// Reads no more than the part that begins at (row, column). `block` is in host memory, in the file's
  /// layout.
  void read_block(std::size_t row, std::size_t column, const MatrixView<float>& block) const;
  void read_block(std::size_t row, std::size_t column, const MatrixView<double>& block) const;

  /// The file as a source of blocks of float or double, which keeps it open.
  template <class Real>
  [[nodiscard]] MatrixSource<Real> source() const {
    return {rows(), columns(), layout(),
            [file = *this](std::size_t row, std::size_t column, const MatrixView<Real>& block) {
              file.read_block(row, column, block);
            }};
  }

 private:
  std::shared_ptr<const detail::NpyState> state_;
};

/// The extents of the array in a file, of however many dimensions, so that you can make an NdArray to load it
/// into.
std::vector<std::size_t> npy_extents(const std::string& path);

/// Writes a host matrix. The file appears whole or not at all, and an earlier one stays until then.
void write_npy(const std::string& path, const MatrixView<const float>& matrix);
void write_npy(const std::string& path, const MatrixView<const double>& matrix);

/// Writes a matrix of float or double that is never in memory whole. `produce` gets a sink, and must give it
/// every element. The file appears when that returns, and not at all if it throws. On a file system that
/// cannot name an open file, `produce` is called a second time.
template <class Real>
void write_npy_in_blocks(const std::string& path, std::size_t rows, std::size_t columns,
                         const std::function<void(const MatrixSink<Real>&)>& produce) {
  detail::write_npy_blocks(path, detail::NpyBlocks::of(rows, columns, produce));
}

/// The same from all of a communicator's processes, each of which gives its own blocks. All must see one file
/// system.
template <class Real>
void write_npy_in_blocks(const Communicator& ranks, const std::string& path, std::size_t rows,
                         std::size_t columns, const std::function<void(const MatrixSink<Real>&)>& produce) {
  detail::write_npy_blocks(ranks, path, detail::NpyBlocks::of(rows, columns, produce));
}

/// Throws if write_npy() could not create the file, so that a program can say so before it does the work.
void require_writable(const std::string& path);

}  // namespace polygpu
