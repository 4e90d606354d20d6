#include "kernels.hpp"

#include <polygpu/kernel.hpp>

namespace random_programs {
namespace {

constexpr unsigned block_threads = 128;

__global__ void mix_kernel(pg::DeviceSpan<const Value> from, pg::DeviceSpan<Value> to) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < to.size()) to[i] = mix(to[i], from[i]);
}

}  // namespace

void write_pattern(const pg::Stream& stream, pg::DeviceSpan<Value> to, Value salt) {
  pg::parallel_for(stream, to.size(), [=] POLYGPU_DEVICE(std::size_t i) { to[i] = pattern_at(salt, i); });
}

void mix_by_spans(const pg::Stream& stream, pg::DeviceSpan<const Value> from, pg::DeviceSpan<Value> to) {
  pg::launch(stream, {(to.size() + block_threads - 1) / block_threads, block_threads}, mix_kernel, from, to);
}

void mix_by_lambda(const pg::Stream& stream, const Value* from, Value* to, std::size_t size) {
  pg::parallel_for(stream, size, [=] POLYGPU_DEVICE(std::size_t i) { to[i] = mix(to[i], from[i]); });
}

void mix_arrays(const Array& from, Array& to) {
  pg::transform([] POLYGPU_DEVICE(Value old, Value added) { return mix(old, added); }, to, to, from);
}

void mix_neighbours(Array& from, Array& to, pg::Boundary boundary) {
  const auto reach = static_cast<std::ptrdiff_t>(from.shape().halo);
  pg::stencil(from, to, boundary, [reach] POLYGPU_DEVICE(const pg::Neighbourhood<Value>& at) {
    return mix(at(-reach), at(reach));
  });
}

Value sum_of(const Array& array) {
  return pg::transform_reduce(
      array, Value{0}, [] POLYGPU_HOST_DEVICE(Value one, Value other) { return one + other; },
      [] POLYGPU_DEVICE(Value value) { return value; });
}

}  // namespace random_programs
