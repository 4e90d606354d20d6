// cuBLASLt for the baselines, loaded at run time like the rest of the BLAS.
#pragma once

#include <polygpu/buffer.hpp>
#include <polygpu/half.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace bench::raw {

/// Batches of square, row-major products of bfloat16 with one bias. All that can be set up beforehand is.
/// Only the bench's own thread uses it.
class BiasedBatches {
 public:
  /// Throws Skipped if the library is missing.
  BiasedBatches(const polygpu::Stream& stream, std::size_t batches, std::size_t side,
                const polygpu::BFloat16* bias);

  /// How many the library has proposed, its favourite first.
  [[nodiscard]] std::size_t algorithms() const { return proposals_.size(); }
  void multiply(std::size_t algorithm, const polygpu::BFloat16* a, const polygpu::BFloat16* b,
                polygpu::BFloat16* c) const;

 private:
  /// As large as cublasLtMatmulHeuristicResult_t, which begins with its algorithm.
  using Proposal = std::array<std::uint64_t, 12>;

  std::shared_ptr<void> handle_, operation_, layout_;
  polygpu::DeviceBuffer<std::byte> workspace_;
  std::vector<Proposal> proposals_;
};

}  // namespace bench::raw
