#include <dlpack/dlpack.h>

#include <polygpu/dlpack.hpp>

#include <algorithm>
#include <climits>

#include "runtime/device/device_state.hpp"

namespace polygpu::detail {
namespace {

DLDevice dlpack_device_of(const DeviceState& device) {
  const auto ordinal = static_cast<int>(device.gpu.ordinal);
  const std::string& architecture = device.properties.architecture;
  if (architecture.starts_with("sm_")) return {kDLCUDA, ordinal};
  if (architecture.starts_with("gfx")) return {kDLROCM, ordinal};
  // Simulated memory is not called the CPU's, which would invite the host to read it without waiting.
  return {kDLExtDev, ordinal};
}

DLDataTypeCode dlpack_type_code(Number number) {
  if (number <= Number::int64) return kDLInt;
  if (number <= Number::uint64) return kDLUInt;
  if (number == Number::bfloat16) return kDLBfloat;
  if (number == Number::none) return kDLOpaqueHandle;
  return kDLFloat;
}

DLDataType dlpack_type_of(ElementType type) {
  return {.code = static_cast<std::uint8_t>(dlpack_type_code(type.number)),
          .bits = static_cast<std::uint8_t>(CHAR_BIT * type.bytes),
          .lanes = 1};
}

/// Such as "float32" or "int8x4".
std::string dlpack_type_name(DLDataType type) {
  constexpr std::array names{"int", "uint", "float", "opaque", "bfloat", "complex", "bool"};
  return text::concat(type.code < names.size() ? names.at(type.code) : "unknown", int{type.bits},
                      type.lanes != 1 ? text::concat('x', type.lanes) : "");
}

std::vector<std::size_t> row_major_strides(const std::vector<std::size_t>& shape) {
  std::vector<std::size_t> strides(shape.size(), 1);
  for (std::size_t axis = shape.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

/// How many elements of memory a tensor covers, from its first to its last, gaps included.
std::size_t tensor_extent(const TensorLayout& layout) {
  // So that a size in bytes stays within half of the address space, for DLPack's widest element of 8 bytes.
  constexpr std::size_t max_extent = Pool::unlimited / 16;
  if (std::ranges::count(layout.shape, 0) != 0) return 0;
  std::size_t extent = 1;
  std::size_t elements = 1;
  for (std::size_t axis = 0; axis < layout.shape.size(); ++axis) {
    std::size_t reach = 0;
    if (__builtin_mul_overflow(elements, layout.shape[axis], &elements) ||
        __builtin_mul_overflow(layout.shape[axis] - 1, layout.strides[axis], &reach) ||
        __builtin_add_overflow(extent, reach, &extent) || extent > max_extent)
      reject("a tensor's shape and strides overflow the address space");
  }
  return extent;
}

/// Owns all that an exported tensor points to. The receiver deletes it, on any thread, through the tensor's
/// deleter.
struct ExportedTensor {
  std::shared_ptr<void> owner;
  std::vector<std::int64_t> shape, strides;
  DLManagedTensor managed{};  // NOLINT(bugprone-invalid-enum-default-initialization): set before use
};

}  // namespace

TensorLayout complete_layout(TensorLayout layout, std::size_t size) {
  if (layout.strides.empty()) layout.strides = row_major_strides(layout.shape);
  if (layout.strides.size() != layout.shape.size())
    reject("a tensor has ", layout.shape.size(), " dimensions but ", layout.strides.size(), " strides");
  if (tensor_extent(layout) > size)
    reject("a tensor reaches over ", tensor_extent(layout), " elements, but its buffer has ", size);
  return layout;
}

bool is_contiguous(const TensorLayout& layout) noexcept {
  if (std::ranges::count(layout.shape, 0) != 0) return true;
  std::size_t expected_stride = 1;
  for (std::size_t axis = std::min(layout.shape.size(), layout.strides.size()); axis-- > 0;) {
    if (layout.shape[axis] > 1 && layout.strides[axis] != expected_stride) return false;
    expected_stride *= layout.shape[axis];
  }
  return true;
}

RawMatrix matrix_of(const Region& memory, std::size_t element_bytes, const TensorLayout& layout) {
  const auto [shape, strides] = complete_layout(layout, memory.bytes() / element_bytes);
  if (shape.size() != 2) reject("a matrix has 2 dimensions, but the tensor has ", shape.size());
  if (is_contiguous(layout))
    return RawMatrix::over(memory, element_bytes, shape[0], shape[1], Layout::row_major);
  // Tries each axis as the one whose elements are adjacent. The stride of an axis of one element means
  // nothing.
  for (const Layout order : {Layout::row_major, Layout::column_major}) {
    const std::size_t inner = order == Layout::row_major ? 1 : 0;
    const std::size_t outer = 1 - inner;
    const std::size_t pitch = shape[outer] > 1 ? strides[outer] : shape[inner];
    if ((shape[inner] == 1 || strides[inner] == 1) && pitch >= shape[inner])
      return RawMatrix::over(memory, element_bytes, shape[0], shape[1], order, pitch);
  }
  reject("a tensor with strides ", strides[0], " and ", strides[1], " is neither row-major nor column-major");
}

ImportedTensor import_tensor(const StreamAt& stream, DLManagedTensor* tensor, ElementType type) {
  const Operation operation("importing a tensor", stream);
  if (tensor == nullptr) operation.reject("it is null");
  const DLTensor& given = tensor->dl_tensor;
  const DLDevice here = dlpack_device_of(operation.device());
  if (given.device.device_type != here.device_type || given.device.device_id != here.device_id) {
    operation.reject("it is on DLPack's device ", static_cast<int>(given.device.device_type), ':',
                     given.device.device_id, ", but the stream is on ", static_cast<int>(here.device_type),
                     ':', here.device_id);
  }
  if (dlpack_type_name(given.dtype) != dlpack_type_name(dlpack_type_of(type)))
    operation.reject("it holds ", dlpack_type_name(given.dtype), ", not ",
                     dlpack_type_name(dlpack_type_of(type)));
  if (given.ndim < 0 || (given.ndim > 0 && given.shape == nullptr)) operation.reject("it has no shape");

  const auto sizes = [&](const std::int64_t* values) {
    const auto* end = values == nullptr ? values : values + given.ndim;
    if (std::any_of(values, end, [](std::int64_t value) { return value < 0; }))
      operation.reject("it has a negative size or stride");
    return std::vector<std::size_t>(values, end);
  };
  const TensorLayout layout = complete_layout({sizes(given.shape), sizes(given.strides)}, Pool::unlimited);
  const auto call_deleter = [tensor] {
    if (tensor->deleter != nullptr) tensor->deleter(tensor);
  };
  return {layout, static_cast<std::byte*>(given.data) + given.byte_offset, tensor_extent(layout),
          call_deleter};
}

DLManagedTensor* export_tensor(const Region& memory, ElementType type, const TensorLayout& layout,
                               std::shared_ptr<void> owner) {
  const DLDevice place = dlpack_device_of(state_of(device_of(memory.origin)));
  auto* kept = new ExportedTensor{std::move(owner),
                                  {layout.shape.begin(), layout.shape.end()},
                                  {layout.strides.begin(), layout.strides.end()}};
  kept->managed.dl_tensor = {.data = memory.data,
                             .device = place,
                             .ndim = static_cast<int>(kept->shape.size()),
                             .dtype = dlpack_type_of(type),
                             .shape = kept->shape.data(),
                             .strides = kept->strides.data(),
                             .byte_offset = 0};
  kept->managed.manager_ctx = kept;
  kept->managed.deleter = [](DLManagedTensor* self) {
    delete static_cast<ExportedTensor*>(self->manager_ctx);
  };
  return &kept->managed;
}

}  // namespace polygpu::detail
