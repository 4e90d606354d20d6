// Turns copies with arrays into copies of plain memory.
#include "compat/textures/arrays.hpp"
#include "compat/textures/calls.hpp"

namespace polygpu::port::textures {
namespace {

constexpr const char* copy_with_array = "a copy with an array";

void require_range(std::size_t first, std::size_t count, std::size_t size) {
  require(first <= size && count <= size - first,
          "it goes past the array's end; cudaMemcpy3D counts an array's width in texels, and other copies in "
          "bytes");
}

cudaPitchedPtr memory_with_box(const Level& memory, cudaPos corner, cudaExtent size) {
  require_range(corner.x, size.width, memory.pitch);
  require_range(corner.y, size.height, memory.height);
  require_range(corner.z, size.depth, memory.slices);
  return make_cudaPitchedPtr(memory.texels, memory.pitch, memory.pitch, memory.height);
}

void locate_rows(RowsEnd& end, const RowsCopy& copy) {
  if (end.is_array) {
    const Level memory = array_of(end.array).memory;
    memory_with_box(memory, {end.x_bytes, end.y, 0}, {copy.may_span_rows ? 1 : copy.row_bytes, copy.rows, 1});
    const std::size_t offset = end.y * memory.pitch + end.x_bytes;
    require_range(offset, copy.row_bytes, memory.pitch * memory.height);
    end.first = memory.texels + offset;
    end.pitch = copy.may_span_rows ? 0 : memory.pitch;
  }
  if (copy.rows == 1 && end.pitch == 0) end.pitch = copy.row_bytes;
}

/// CUDA looks only at what the kind says of an array, and of a pointer that it says is a device's.
cudaMemcpyKind kind_for_pointers(const RowsCopy& copy) {
  if (copy.kind == cudaMemcpyDefault || copy.kind == cudaMemcpyDeviceToDevice) return copy.kind;
  require((copy.kind == cudaMemcpyHostToDevice && !copy.from.is_array) ||
              (copy.kind == cudaMemcpyDeviceToHost && !copy.to.is_array),
          nullptr, cudaErrorInvalidMemcpyDirection);
  return cudaMemcpyDefault;
}

/// Returns the bytes of the array's texels.
std::size_t locate_box(const void* handle, cudaPos& corner, cudaExtent size, cudaPitchedPtr& memory) {
  require(memory.ptr == nullptr, "one end has both an array and a pointer");
  const Array array = array_of(static_cast<cudaArray_const_t>(handle));
  require_range(corner.x, size.width, array.extent.width);
  corner.x *= array.format.texel_bytes;
  size.width *= array.format.texel_bytes;
  memory = memory_with_box(array.memory, corner, size);
  return array.format.texel_bytes;
}

}  // namespace

Error_t replace_arrays(RowsCopy& copy) noexcept {
  return run(copy_with_array, [&] {
    locate_rows(copy.to, copy);
    locate_rows(copy.from, copy);
    copy.kind = kind_for_pointers(copy);
  });
}

Error_t replace_arrays(Memcpy3DParms& copy) noexcept {
  if (copy.srcArray == nullptr && copy.dstArray == nullptr) return cudaSuccess;
  return run(copy_with_array, [&] {
    std::size_t from_bytes = 0, to_bytes = 0;
    if (copy.srcArray != nullptr)
      from_bytes = locate_box(copy.srcArray, copy.srcPos, copy.extent, copy.srcPtr);
    if (copy.dstArray != nullptr) to_bytes = locate_box(copy.dstArray, copy.dstPos, copy.extent, copy.dstPtr);
    require(from_bytes == to_bytes || from_bytes == 0 || to_bytes == 0,
            "the two arrays' texels differ in size");
    copy.extent.width *= std::max(from_bytes, to_bytes);
    copy.srcArray = copy.dstArray = nullptr;
    if (copy.kind == cudaMemcpyHostToHost)
      copy.kind = cudaMemcpyDefault;  // as it is where a program left it 0
  });
}

cudaError_t find_box(cudaArray_const_t array, cudaPos corner, cudaExtent size,
                     cudaPitchedPtr& memory) noexcept {
  return run(copy_with_array, [&] { memory = memory_with_box(array_of(array).memory, corner, size); });
}

}  // namespace polygpu::port::textures
