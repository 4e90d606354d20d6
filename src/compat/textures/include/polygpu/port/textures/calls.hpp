// The runtime's calls for arrays, textures and surfaces. An array is plain device memory, so its copies end
// in the runtime's own, and those are made here, where the file's rule for the null stream holds.
#pragma once

#include <polygpu/port/cuda_dialect.hpp>
#include <polygpu/port/textures/channels.hpp>

namespace polygpu::port::textures {

/// One end of a copy of rows.
struct RowsEnd {
  bool is_array;
  cudaArray_const_t array;
  std::size_t x_bytes, y;
  void* first;
  std::size_t pitch;
};

inline RowsEnd in_array(cudaArray_const_t array, std::size_t x_bytes, std::size_t y) {
  return {true, array, x_bytes, y, nullptr, 0};
}

inline RowsEnd in_memory(const void* first, std::size_t pitch = 0) {
  return {false, nullptr, 0, 0, const_cast<void*>(first), pitch};
}

struct RowsCopy {
  RowsEnd to, from;
  MemcpyKind kind;
  std::size_t row_bytes;
  std::size_t rows = 1;
  bool may_span_rows = false;  ///< Its one row goes on from the end of an array's row to the next.
};

inline RowsCopy run_of_bytes(RowsEnd to, RowsEnd from, MemcpyKind kind, std::size_t bytes) {
  return {to, from, kind, bytes, 1, true};
}

/// Gives each end its `first` and its `pitch`. A failure also becomes the last error.
Error_t replace_arrays(RowsCopy& copy) noexcept;

}  // namespace polygpu::port::textures

namespace polygpu::port::cuda_dialect {

// clang-format off
Error_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* channels, std::size_t width, std::size_t height = 0, unsigned flags = 0);
Error_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* channels, Extent extent, unsigned flags = 0);
Error_t cudaFreeArray(cudaArray_t array);
Error_t cudaArrayGetInfo(cudaChannelFormatDesc* channels, Extent* extent, unsigned* flags, cudaArray_t array);
Error_t cudaGetChannelDesc(cudaChannelFormatDesc* channels, cudaArray_const_t array);
Error_t cudaMallocMipmappedArray(cudaMipmappedArray_t* mipmap, const cudaChannelFormatDesc* channels, Extent extent, unsigned levels, unsigned flags = 0);
Error_t cudaGetMipmappedArrayLevel(cudaArray_t* array, cudaMipmappedArray_const_t mipmap, unsigned level);
Error_t cudaFreeMipmappedArray(cudaMipmappedArray_t mipmap);

Error_t cudaCreateTextureObject(cudaTextureObject_t* texture, const cudaResourceDesc* resource, const cudaTextureDesc* sampling, const cudaResourceViewDesc* view);
Error_t cudaDestroyTextureObject(cudaTextureObject_t texture);
Error_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource, cudaTextureObject_t texture);
Error_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* sampling, cudaTextureObject_t texture);
Error_t cudaGetTextureObjectResourceViewDesc(cudaResourceViewDesc* view, cudaTextureObject_t texture);
Error_t cudaCreateSurfaceObject(cudaSurfaceObject_t* surface, const cudaResourceDesc* resource);
Error_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface);
Error_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* resource, cudaSurfaceObject_t surface);
Error_t cudaDeviceGetTexture1DLinearMaxWidth(std::size_t* texels, const cudaChannelFormatDesc* channels, int device);

/// With no `stream` it returns as cudaMemcpy2D does.
static inline Error_t polygpu_copy_rows(textures::RowsCopy copy, const Stream_t* stream = nullptr) {
  if (copy.row_bytes == 0 || copy.rows == 0) return cudaSuccess;
  const Error_t error = textures::replace_arrays(copy);
  if (error != cudaSuccess) return error;
  if (stream == nullptr) return cudaMemcpy2D(copy.to.first, copy.to.pitch, copy.from.first, copy.from.pitch, copy.row_bytes, copy.rows, copy.kind);
  return cudaMemcpy2DAsync(copy.to.first, copy.to.pitch, copy.from.first, copy.from.pitch, copy.row_bytes, copy.rows, copy.kind, *stream);
}

static inline Error_t cudaMemcpy2DToArray(cudaArray_t to, std::size_t x_bytes, std::size_t y, const void* from, std::size_t pitch, std::size_t row_bytes, std::size_t rows, MemcpyKind kind) {
  return polygpu_copy_rows({textures::in_array(to, x_bytes, y), textures::in_memory(from, pitch), kind, row_bytes, rows});
}
static inline Error_t cudaMemcpy2DToArrayAsync(cudaArray_t to, std::size_t x_bytes, std::size_t y, const void* from, std::size_t pitch, std::size_t row_bytes, std::size_t rows, MemcpyKind kind, Stream_t stream = nullptr) {
  return polygpu_copy_rows({textures::in_array(to, x_bytes, y), textures::in_memory(from, pitch), kind, row_bytes, rows}, &stream);
}
static inline Error_t cudaMemcpy2DFromArray(void* to, std::size_t pitch, cudaArray_const_t from, std::size_t x_bytes, std::size_t y, std::size_t row_bytes, std::size_t rows, MemcpyKind kind) {
  return polygpu_copy_rows({textures::in_memory(to, pitch), textures::in_array(from, x_bytes, y), kind, row_bytes, rows});
}
static inline Error_t cudaMemcpy2DFromArrayAsync(void* to, std::size_t pitch, cudaArray_const_t from, std::size_t x_bytes, std::size_t y, std::size_t row_bytes, std::size_t rows, MemcpyKind kind, Stream_t stream = nullptr) {
  return polygpu_copy_rows({textures::in_memory(to, pitch), textures::in_array(from, x_bytes, y), kind, row_bytes, rows}, &stream);
}
static inline Error_t cudaMemcpy2DArrayToArray(cudaArray_t to, std::size_t to_x_bytes, std::size_t to_y, cudaArray_const_t from, std::size_t from_x_bytes, std::size_t from_y, std::size_t row_bytes, std::size_t rows, MemcpyKind kind = cudaMemcpyDeviceToDevice) {
  return polygpu_copy_rows({textures::in_array(to, to_x_bytes, to_y), textures::in_array(from, from_x_bytes, from_y), kind, row_bytes, rows});
}

static inline Error_t cudaMemcpyToArray(cudaArray_t to, std::size_t x_bytes, std::size_t y, const void* from, std::size_t bytes, MemcpyKind kind) {
  return polygpu_copy_rows(textures::run_of_bytes(textures::in_array(to, x_bytes, y), textures::in_memory(from), kind, bytes));
}
static inline Error_t cudaMemcpyToArrayAsync(cudaArray_t to, std::size_t x_bytes, std::size_t y, const void* from, std::size_t bytes, MemcpyKind kind, Stream_t stream = nullptr) {
  return polygpu_copy_rows(textures::run_of_bytes(textures::in_array(to, x_bytes, y), textures::in_memory(from), kind, bytes), &stream);
}
static inline Error_t cudaMemcpyFromArray(void* to, cudaArray_const_t from, std::size_t x_bytes, std::size_t y, std::size_t bytes, MemcpyKind kind) {
  return polygpu_copy_rows(textures::run_of_bytes(textures::in_memory(to), textures::in_array(from, x_bytes, y), kind, bytes));
}
static inline Error_t cudaMemcpyFromArrayAsync(void* to, cudaArray_const_t from, std::size_t x_bytes, std::size_t y, std::size_t bytes, MemcpyKind kind, Stream_t stream = nullptr) {
  return polygpu_copy_rows(textures::run_of_bytes(textures::in_memory(to), textures::in_array(from, x_bytes, y), kind, bytes), &stream);
}
static inline Error_t cudaMemcpyArrayToArray(cudaArray_t to, std::size_t to_x_bytes, std::size_t to_y, cudaArray_const_t from, std::size_t from_x_bytes, std::size_t from_y, std::size_t bytes, MemcpyKind kind = cudaMemcpyDeviceToDevice) {
  return polygpu_copy_rows(textures::run_of_bytes(textures::in_array(to, to_x_bytes, to_y), textures::in_array(from, from_x_bytes, from_y), kind, bytes));
}
// clang-format on

}  // namespace polygpu::port::cuda_dialect
