// Tensors to and from other libraries, with no copy. As in DLPack itself, nothing here waits: the tensor's
// data must be ready in the order of the stream that takes it over.
#pragma once

#include <polygpu/buffer.hpp>
#include <polygpu/detail/element_type.hpp>
#include <polygpu/matrix.hpp>

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

struct DLManagedTensor;

namespace polygpu {

namespace detail {

struct TensorLayout {
  std::vector<std::size_t> shape, strides;
};

struct ImportedTensor : TensorLayout {
  void* data;
  std::size_t extent;
  std::function<void()> release;
};

ImportedTensor import_tensor(const StreamAt& stream, DLManagedTensor* tensor, ElementType type);
DLManagedTensor* export_tensor(const Region& memory, ElementType type, const TensorLayout& layout,
                               std::shared_ptr<void> owner);
/// Fills in row-major strides where there are none, and throws unless the layout lies within `size` elements.
TensorLayout complete_layout(TensorLayout layout, std::size_t size);
bool is_contiguous(const TensorLayout& layout) noexcept;
RawMatrix matrix_of(const Region& memory, std::size_t element_bytes, const TensorLayout& layout);

}  // namespace detail

/// A buffer with a shape. Element (i, j, ...) is at i * strides[0] + j * strides[1] + ...
template <class T>
struct Tensor {
  DeviceBuffer<T> buffer;
  std::vector<std::size_t> shape;
  std::vector<std::size_t> strides{};  ///< Empty for row-major with no gaps.

  /// Whether the buffer is just the elements, in row-major order.
  [[nodiscard]] bool is_contiguous() const noexcept { return detail::is_contiguous({shape, strides}); }

  /// Views the tensor as a matrix. Throws unless it has two dimensions, and a stride of 1 in one of them.
  [[nodiscard]] MatrixView<T> matrix() {
    return detail::Access::make<MatrixView<T>>(
        detail::matrix_of(detail::region_of(buffer), sizeof(T), {shape, strides}));
  }
};

/// Takes ownership of a tensor on the stream's GPU, as BasicBuffer::adopt() does, without a copy. It throws
/// for another device, another element type or a negative stride, and the tensor is then still the caller's.
template <class T>
Tensor<T> from_dlpack(StreamAt stream, DLManagedTensor* tensor) {
  detail::ImportedTensor imported = detail::import_tensor(stream, tensor, detail::element_type<T>());
  return {DeviceBuffer<T>::adopt(stream, static_cast<T*>(imported.data), imported.extent,
                                 std::move(imported.release)),
          std::move(imported.shape), std::move(imported.strides)};
}

/// Hands a tensor to another library, without a copy. The result's deleter destroys the buffer, whose memory
/// is reused once the buffer's stream is done with it. So make the buffer on the stream that the receiver
/// will use, or declare that stream with used_on().
template <class T>
DLManagedTensor* to_dlpack(Tensor<T>&& tensor) {
  static_assert(detail::element_type<T>().number != detail::Number::none,
                "DLPack has no type for these elements");
  const detail::Region memory = detail::region_of(tensor.buffer);
  const auto layout = detail::complete_layout({tensor.shape, tensor.strides}, tensor.buffer.size());
  return detail::export_tensor(memory, detail::element_type<T>(), layout,
                               std::make_shared<DeviceBuffer<T>>(std::move(tensor.buffer)));
}

}  // namespace polygpu
