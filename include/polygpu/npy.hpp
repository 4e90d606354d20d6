// Matrices in NumPy's .npy files.
#pragma once

#include <polygpu/matrix.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace polygpu {

namespace detail {
struct NpyState;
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

 private:
  std::shared_ptr<const detail::NpyState> state_;
};

/// The extents of the array in a file, of however many dimensions, so that you can make an NdArray to load it
/// into.
std::vector<std::size_t> npy_extents(const std::string& path);

/// Writes a host matrix. The file appears whole or not at all, and an earlier one stays until then.
void write_npy(const std::string& path, const MatrixView<const float>& matrix);
void write_npy(const std::string& path, const MatrixView<const double>& matrix);

/// Throws if write_npy() could not create the file, so that a program can say so before it does the work.
void require_writable(const std::string& path);

}  // namespace polygpu
