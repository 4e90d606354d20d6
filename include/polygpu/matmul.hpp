#pragma once

#include <polygpu/distributed_array.hpp>
#include <polygpu/distribution.hpp>
#include <polygpu/gemm.hpp>
#include <polygpu/nd_array.hpp>

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace polygpu {

struct MatmulOptions {
  double alpha = 1;
  double beta = 0;  ///< If 0, C is not read.
  MatmulKernel kernel = MatmulKernel::automatic;
  Precision precision = Precision::plain;
  /// How the rows of C are divided among the devices.
  Distribution distribution = Distribution::block();
  /// The most memory to allocate on each device. By default, nine tenths of what is free.
  std::optional<std::size_t> memory_limit{};
  /// Called on the calling thread with the fraction done, about ten times a second and at the end. If it
  /// throws, the product is abandoned.
  std::function<void(double)> progress{};
};

/// What each device did for a matmul().
struct MatmulReport {
  struct DeviceWork {
    std::size_t rows = 0;
    std::string kernel;  ///< "cuBLAS", "hipBLAS", "OpenBLAS" or "portable"; empty if the device had no work.
    std::size_t memory_bytes = 0;
    std::size_t uploaded_bytes = 0;
    std::size_t bytes_from_peers = 0;
    std::size_t tile_products = 0;
    std::size_t split_tile_products = 0;  ///< Those that Precision::split could serve.
  };

  std::vector<DeviceWork> devices;  ///< In the group's order.
};

namespace detail {
MatmulReport matmul(const DeviceGroup& group, const Product& product, const MatmulOptions& options);
void matmul(Scalar input, const ArrayCore& a, const ArrayCore& b, ArrayCore& c, const GemmOptions& options);
void matmul(Scalar input, const NdCore& a, const NdCore& b, NdCore& c, const GemmOptions& options);
}  // namespace detail

/// Computes C = alpha A B + beta C over a group, from host memory to host memory, and returns when C is
/// complete. The matrices may be pageable or pinned, and larger than the devices' memory. Their types are as
/// for gemm(), but C has no 16-bit type. Arguments are checked before C is touched; after a later failure its
/// contents are unspecified.
template <class A, class B, class C>
MatmulReport matmul(const DeviceGroup& group, const MatrixView<A>& a, const MatrixView<B>& b,
                    const MatrixView<C>& c, const MatmulOptions& options = {}) {
  return detail::matmul(group, detail::product_of(a, b, c), options);
}

/// Queues C = alpha A B + beta C for arrays that stay on their devices. A and C must have the same rows on
/// each device; B may be distributed in any way. The types are as above.
template <class Input, class Output>
void matmul(const DistributedArray<Input>& a, const DistributedArray<Input>& b, DistributedArray<Output>& c,
            const GemmOptions& options = {}) {
  const auto types =
      detail::product_of(a.shards()[0].matrix(), b.shards()[0].matrix(), c.shards()[0].matrix());
  detail::matmul(types.input, *detail::Access::state(a), *detail::Access::state(b), *detail::Access::state(c),
                 options);
}

/// The same for arrays that are cut into a grid of blocks, over devices or over a communicator's ranks. All
/// three must be on the same ranks. If A or B is cut into other numbers of blocks than C, it is copied first.
template <class Input, class Output>
void matmul(const NdArray<Input, 2>& a, const NdArray<Input, 2>& b, NdArray<Output, 2>& c,
            const GemmOptions& options = {}) {
  static_assert(std::is_same_v<Output, detail::SumOf<Input>>,
                "C must hold double for double inputs and float for the others");
  detail::matmul(detail::input_of<Input, Input>(), *detail::Access::state(a), *detail::Access::state(b),
                 *detail::Access::state(c), options);
}

}  // namespace polygpu
