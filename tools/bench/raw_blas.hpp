// cuBLAS or hipBLAS for the baselines. They are loaded at run time, so the bench builds and starts without
// them. All matrices are row-major, and a constructor throws Skipped if its library is missing.
#pragma once

#include <polygpu/half.hpp>
#include <polygpu/stream.hpp>

#include <cstddef>
#include <memory>

namespace bench::raw {

struct Shape {
  std::size_t rows, columns, depth;
};

/// Owns a handle of the vendor's BLAS, bound to one stream. Only the bench's own thread uses it.
class Blas {
 public:
  explicit Blas(const polygpu::Stream& stream);
  /// Queues the product of matrices on the device.
  void multiply(Shape shape, const float* a, const float* b, float* c) const;
  void multiply(Shape shape, const double* a, const double* b, double* c) const;
  void multiply(Shape shape, const polygpu::Half* a, const polygpu::Half* b, float* c) const;

 private:
  std::shared_ptr<void> handle_;
};

/// Owns a cuBLASXt handle for one device. Only the bench's own thread uses it.
class BlasXt {
 public:
  explicit BlasXt(polygpu::Device device);
  /// Multiplies matrices in host memory.
  void multiply(Shape shape, const float* a, const float* b, float* c, std::size_t tile);

 private:
  std::shared_ptr<void> handle_;
  std::size_t tile_ = 0;  ///< Set only when it changes, so that the library may keep its workspace.
};

}  // namespace bench::raw
