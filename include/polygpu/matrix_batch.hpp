#pragma once

#include <polygpu/matrix.hpp>

#include <cstddef>
#include <optional>
#include <type_traits>

namespace polygpu {

namespace detail {

/// A MatrixBatch without its element type.
struct RawBatch {
  RawMatrix first;
  std::size_t count = 1;
  std::size_t stride = 0;

  /// Throws if the last matrix does not fit into `storage`.
  static RawBatch over(const Region& storage, std::size_t element_bytes, std::size_t count, std::size_t rows,
                       std::size_t columns, Layout layout, std::optional<std::size_t> leading_dimension,
                       std::optional<std::size_t> stride);

  /// Throws if there is no such matrix.
  [[nodiscard]] RawMatrix at(std::size_t index) const;
  /// Whether no two of the matrices share an element: they follow one another, or lie side by side.
  [[nodiscard]] bool are_apart() const noexcept;
  /// Memory that covers all of the matrices.
  [[nodiscard]] Region region() const noexcept;
};

}  // namespace detail

/// A view of several matrices of one shape that lie at equal distances in memory, for gemm().
template <class T>
class MatrixBatch {
 public:
  /// Views a buffer or a span. The layout and the leading dimension are as for a MatrixView. The stride is
  /// the distance in elements from one matrix to the next; by default each begins where the one before ends.
  /// Throws if they do not fit.
  template <detail::Contiguous Storage>
    requires std::is_same_v<const detail::ElementOf<Storage>, const T> &&
             std::is_convertible_v<detail::ElementOf<Storage>*, T*>
  MatrixBatch(Storage&& storage, std::size_t count, std::size_t rows, std::size_t columns,
              Layout layout = Layout::row_major, std::optional<std::size_t> leading_dimension = std::nullopt,
              std::optional<std::size_t> stride = std::nullopt)
      : state_(detail::RawBatch::over(detail::region_of(storage), sizeof(T), count, rows, columns, layout,
                                      leading_dimension, stride)) {}

  /// The number of matrices.
  [[nodiscard]] std::size_t size() const noexcept { return state_.count; }
  [[nodiscard]] std::size_t rows() const noexcept { return state_.first.rows; }
  [[nodiscard]] std::size_t columns() const noexcept { return state_.first.columns; }
  [[nodiscard]] std::size_t stride() const noexcept { return state_.stride; }

  /// One of the matrices. Throws if there is no such one.
  MatrixView<T> operator[](std::size_t index) const {
    return detail::Access::make<MatrixView<T>>(state_.at(index));
  }

  /// The same memory, with the rows and columns of each matrix exchanged.
  [[nodiscard]] MatrixBatch transposed() const noexcept {
    return MatrixBatch(detail::RawBatch{state_.first.transposed(), state_.count, state_.stride});
  }

 private:
  friend detail::Access;
  explicit MatrixBatch(const detail::RawBatch& raw) noexcept : state_(raw) {}

  detail::RawBatch state_;
};

template <detail::Contiguous Storage, class... Shape>
MatrixBatch(Storage&&, std::size_t, std::size_t, std::size_t, Shape...)
    -> MatrixBatch<detail::ElementOf<Storage>>;

}  // namespace polygpu
