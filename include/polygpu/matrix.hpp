#pragma once

#include <polygpu/detail/region.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>

namespace polygpu {

enum class Layout : std::uint8_t { row_major, column_major };

namespace detail {

enum class Scalar : std::uint8_t { float16, bfloat16, float32, float64 };

/// A MatrixView without its element type. A line is a row of a row-major matrix, or a column of the other
/// kind.
struct RawMatrix {
  std::byte* data = nullptr;
  std::size_t element_bytes = 1;
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t leading_dimension = 0;
  Layout layout = Layout::row_major;
  MemorySpace space = MemorySpace::host;
  Origin origin{};

  /// Throws if the matrix does not fit into `storage`.
  static RawMatrix over(const Region& storage, std::size_t element_bytes, std::size_t rows,
                        std::size_t columns, Layout layout,
                        std::optional<std::size_t> leading_dimension = std::nullopt);

  [[nodiscard]] bool is_row_major() const noexcept { return layout == Layout::row_major; }
  [[nodiscard]] std::size_t offset(std::size_t row, std::size_t column) const noexcept {
    return is_row_major() ? row * leading_dimension + column : column * leading_dimension + row;
  }
  [[nodiscard]] RawMatrix transposed() const noexcept;
  [[nodiscard]] RawMatrix block(std::size_t row, std::size_t column, std::size_t height,
                                std::size_t width) const;
  /// Its memory, with one row of the region for each line.
  [[nodiscard]] Region region() const noexcept;
};

}  // namespace detail

/// A two-dimensional view of host, pinned or device memory, for pitched copies and matrix products.
template <class T>
class MatrixView {
 public:
  /// Views a buffer, a span or a host range. The leading dimension, or pitch, is the distance in elements
  /// from one row to the next (column-major: column); by default there is no gap. Throws if the matrix does
  /// not fit.
  template <detail::Contiguous Storage>
    requires std::is_same_v<const detail::ElementOf<Storage>, const T> &&
             std::is_convertible_v<detail::ElementOf<Storage>*, T*>
  MatrixView(Storage&& storage, std::size_t rows, std::size_t columns, Layout layout = Layout::row_major,
             std::optional<std::size_t> leading_dimension = std::nullopt)
      : state_(detail::RawMatrix::over(detail::region_of(storage), sizeof(T), rows, columns, layout,
                                       leading_dimension)) {}

  template <class Mutable>
    requires(std::is_same_v<const Mutable, T> && !std::is_const_v<Mutable>)
  MatrixView(const MatrixView<Mutable>& other) noexcept : state_(detail::Access::state(other)) {}

  [[nodiscard]] T* data() const noexcept { return reinterpret_cast<T*>(state_.data); }
  [[nodiscard]] std::size_t rows() const noexcept { return state_.rows; }
  [[nodiscard]] std::size_t columns() const noexcept { return state_.columns; }
  [[nodiscard]] std::size_t leading_dimension() const noexcept { return state_.leading_dimension; }
  [[nodiscard]] Layout layout() const noexcept { return state_.layout; }
  [[nodiscard]] MemorySpace memory_space() const noexcept { return state_.space; }

  /// An element of a matrix in host or pinned memory. The indices are not checked.
  T& operator()(std::size_t row, std::size_t column) const noexcept {
    return data()[state_.offset(row, column)];
  }

  /// The same memory, with rows and columns exchanged.
  [[nodiscard]] MatrixView transposed() const noexcept { return MatrixView(state_.transposed()); }
  /// The part whose first element is (row, column). Throws if it does not lie inside.
  [[nodiscard]] MatrixView block(std::size_t row, std::size_t column, std::size_t rows,
                                 std::size_t columns) const {
    return MatrixView(state_.block(row, column, rows, columns));
  }

 private:
  friend detail::Access;
  explicit MatrixView(const detail::RawMatrix& raw) noexcept : state_(raw) {}

  detail::RawMatrix state_;
};

template <detail::Contiguous Storage, class... Shape>
MatrixView(Storage&&, std::size_t, std::size_t, Shape...) -> MatrixView<detail::ElementOf<Storage>>;

}  // namespace polygpu
