#include <dlpack/dlpack.h>

#include <polygpu/dlpack.hpp>

#include <algorithm>

#include "runtime/device/device_state.hpp"

namespace polygpu::detail {
namespace {

/// Simulated memory is not called the CPU's, which would invite the host to read it out of turn.
DLDevice place_of(const DeviceState& device) {
  const std::string& architecture = device.properties.architecture;
  const DLDeviceType kind = architecture.starts_with("sm_")   ? kDLCUDA
                            : architecture.starts_with("gfx") ? kDLROCM
                                                              : kDLExtDev;
  return {kind, static_cast<int>(device.gpu.ordinal)};
}

DLDataType datatype_of(ElementType type) {
  const DLDataTypeCode code = type.number <= Number::int64      ? kDLInt
                              : type.number <= Number::uint64   ? kDLUInt
                              : type.number == Number::bfloat16 ? kDLBfloat
                              : type.number == Number::none     ? kDLOpaqueHandle
                                                                : kDLFloat;
  return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * type.bytes), 1};
}

std::string name_of(DLDataType type) {
  constexpr std::array names{"int", "uint", "float", "opaque", "bfloat", "complex", "bool"};
  return text::concat(type.code < names.size() ? names.at(type.code) : "unknown", int{type.bits},
                      type.lanes != 1 ? text::concat('x', type.lanes) : "");
}

std::vector<std::size_t> row_major_strides(const std::vector<std::size_t>& shape) {
  std::vector<std::size_t> strides(shape.size(), 1);
  for (std::size_t axis = shape.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

/// The elements from the first to the last.
std::size_t extent_of(const TensorLayout& layout) {
  if (std::ranges::count(layout.shape, 0) != 0) return 0;
  std::size_t extent = 1;
  std::size_t elements = 1;
  for (std::size_t axis = 0; axis < layout.shape.size(); ++axis) {
    std::size_t reach = 0;
    if (__builtin_mul_overflow(elements, layout.shape[axis], &elements) ||
        __builtin_mul_overflow(layout.shape[axis] - 1, layout.strides[axis], &reach) ||
        __builtin_add_overflow(extent, reach, &extent) || extent > Pool::unlimited / 16)
      reject("a tensor's shape and strides overflow the address space");
  }
  return extent;
}

struct Export {
  std::shared_ptr<void> owner;
  std::vector<std::int64_t> shape, strides;
  DLManagedTensor managed{};  // NOLINT(bugprone-invalid-enum-default-initialization): set before use
};

}  // namespace

TensorLayout complete_layout(TensorLayout layout, std::size_t size) {
  if (layout.strides.empty()) layout.strides = row_major_strides(layout.shape);
  if (layout.strides.size() != layout.shape.size())
    reject("a tensor has ", layout.shape.size(), " dimensions but ", layout.strides.size(), " strides");
  if (extent_of(layout) > size)
    reject("a tensor reaches over ", extent_of(layout), " elements, but its buffer has ", size);
  return layout;
}

bool is_contiguous(const TensorLayout& layout) noexcept {
  std::size_t expected = 1;
  for (std::size_t axis = std::min(layout.shape.size(), layout.strides.size()); axis-- > 0;
       expected *= layout.shape[axis]) {
    if (layout.shape[axis] > 1 && layout.strides[axis] != expected)
      return std::ranges::count(layout.shape, 0) != 0;
  }
  return true;
}

RawMatrix matrix_of(const Region& memory, std::size_t element_bytes, const TensorLayout& layout) {
  const auto [shape, strides] = complete_layout(layout, memory.bytes() / element_bytes);
  if (shape.size() != 2) reject("a matrix has 2 dimensions, but the tensor has ", shape.size());
  if (is_contiguous(layout))
    return RawMatrix::over(memory, element_bytes, shape[0], shape[1], Layout::row_major);
  // The stride of a dimension of one element means nothing.
  for (const std::size_t inner : {1, 0}) {
    const std::size_t pitch = shape[1 - inner] > 1 ? strides[1 - inner] : shape[inner];
    if ((shape[inner] == 1 || strides[inner] == 1) && pitch >= shape[inner])
      return RawMatrix::over(memory, element_bytes, shape[0], shape[1],
                             inner == 1 ? Layout::row_major : Layout::column_major, pitch);
  }
  reject("a tensor with strides ", strides[0], " and ", strides[1], " is neither row-major nor column-major");
}

ImportedTensor import_tensor(const StreamAt& stream, DLManagedTensor* tensor, ElementType type) {
  const Operation operation("importing a tensor", stream);
  if (tensor == nullptr) operation.reject("it is null");
  const DLTensor& given = tensor->dl_tensor;
  const DLDevice here = place_of(operation.device());
  if (given.device.device_type != here.device_type || given.device.device_id != here.device_id) {
    operation.reject("it is on DLPack's device ", static_cast<int>(given.device.device_type), ':',
                     given.device.device_id, ", but the stream is on ", static_cast<int>(here.device_type),
                     ':', here.device_id);
  }
  if (name_of(given.dtype) != name_of(datatype_of(type)))
    operation.reject("it holds ", name_of(given.dtype), ", not ", name_of(datatype_of(type)));
  if (given.ndim < 0 || (given.ndim > 0 && given.shape == nullptr)) operation.reject("it has no shape");

  const auto sizes = [&](const std::int64_t* values) {
    const auto* end = values == nullptr ? values : values + given.ndim;
    if (std::any_of(values, end, [](std::int64_t value) { return value < 0; }))
      operation.reject("it has a negative size or stride");
    return std::vector<std::size_t>(values, end);
  };
  const TensorLayout layout = complete_layout({sizes(given.shape), sizes(given.strides)}, Pool::unlimited);
  return {layout, static_cast<std::byte*>(given.data) + given.byte_offset, extent_of(layout), [tensor] {
            if (tensor->deleter != nullptr) tensor->deleter(tensor);
          }};
}

DLManagedTensor* export_tensor(const Region& memory, ElementType type, const TensorLayout& layout,
                               std::shared_ptr<void> owner) {
  const DLDevice place = place_of(state_of(device_of(memory.origin)));
  auto* kept = new Export{std::move(owner),
                          {layout.shape.begin(), layout.shape.end()},
                          {layout.strides.begin(), layout.strides.end()}};
  kept->managed = {{memory.data, place, static_cast<int>(kept->shape.size()), datatype_of(type),
                    kept->shape.data(), kept->strides.data(), 0},
                   kept,
                   [](DLManagedTensor* self) { delete static_cast<Export*>(self->manager_ctx); }};
  return &kept->managed;
}

}  // namespace polygpu::detail
