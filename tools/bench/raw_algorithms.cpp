#include "raw_algorithms.hpp"

#include "raw.hpp"
#include "row.hpp"

#ifdef POLYGPU_BENCH_ON_NVIDIA

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

namespace bench::raw {
namespace {

struct IsOdd {
  __device__ bool operator()(Key key) const { return key % 2 != 0; }
};

/// `call` takes the scratch memory, its size, the number of elements and the stream.
template <class T, class Call>
Work with_scratch(const pg::DeviceBuffer<T>& input, Call call) {
  const auto stream = reinterpret_cast<cudaStream_t>(pg::native_handle(input.stream()));
  const auto size = static_cast<int>(input.size());
  const auto require_success = [](cudaError_t error) {
    if (error != cudaSuccess) throw std::runtime_error(std::string("CUB failed: ") + cudaGetErrorName(error));
  };
  std::size_t needed = 0;
  require_success(call(nullptr, needed, size, stream));
  const auto scratch = std::make_shared<pg::DeviceBuffer<std::byte>>(input.stream(), needed);
  return [=] {
    std::size_t bytes = needed;
    require_success(call(scratch->data(), bytes, size, stream));
    require_success(cudaStreamSynchronize(stream));
  };
}

}  // namespace

Work sum(const pg::DeviceBuffer<float>& input, float* total) {
  return with_scratch(input, [values = input.data(), total](void* scratch, std::size_t& bytes, int size,
                                                            cudaStream_t stream) {
    return cub::DeviceReduce::Sum(scratch, bytes, values, total, size, stream);
  });
}

Work inclusive_scan(const pg::DeviceBuffer<Key>& input, Key* output) {
  return with_scratch(
      input, [keys = input.data(), output](void* scratch, std::size_t& bytes, int size, cudaStream_t stream) {
        return cub::DeviceScan::InclusiveSum(scratch, bytes, keys, output, size, stream);
      });
}

Work sort(pg::DeviceBuffer<Key>& keys) {
  const auto spare = std::make_shared<pg::DeviceBuffer<Key>>(keys.stream(), keys.size());
  return with_scratch(
      keys, [own = keys.data(), spare](void* scratch, std::size_t& bytes, int size, cudaStream_t stream) {
        cub::DoubleBuffer<Key> both(own, spare->data());
        return cub::DeviceRadixSort::SortKeys(scratch, bytes, both, size, 0, 8 * sizeof(Key), stream);
      });
}

Work select_odd(const pg::DeviceBuffer<Key>& input, Key* output, std::size_t* count) {
  return with_scratch(input, [keys = input.data(), output, count](void* scratch, std::size_t& bytes, int size,
                                                                  cudaStream_t stream) {
    return cub::DeviceSelect::If(scratch, bytes, keys, output, count, size, IsOdd{}, stream);
  });
}

Work histogram(const pg::DeviceBuffer<float>& input, unsigned* counts) {
  return with_scratch(input, [values = input.data(), counts](void* scratch, std::size_t& bytes, int size,
                                                             cudaStream_t stream) {
    return cub::DeviceHistogram::HistogramEven(scratch, bytes, values, counts, int{histogram_bins + 1}, -1.0F,
                                               1.0F, size, stream);
  });
}

}  // namespace bench::raw

#else

namespace bench::raw {
namespace {

[[noreturn]] void skip_without_cub() { throw Skipped("its baseline is CUB, which needs an NVIDIA GPU"); }

}  // namespace

Work sum(const pg::DeviceBuffer<float>& /*input*/, float* /*total*/) { skip_without_cub(); }
Work inclusive_scan(const pg::DeviceBuffer<Key>& /*input*/, Key* /*output*/) { skip_without_cub(); }
Work sort(pg::DeviceBuffer<Key>& /*keys*/) { skip_without_cub(); }
Work select_odd(const pg::DeviceBuffer<Key>& /*input*/, Key* /*output*/, std::size_t* /*count*/) {
  skip_without_cub();
}
Work histogram(const pg::DeviceBuffer<float>& /*input*/, unsigned* /*counts*/) { skip_without_cub(); }

}  // namespace bench::raw

#endif
