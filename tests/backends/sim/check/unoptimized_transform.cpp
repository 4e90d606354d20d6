// A right program, built without optimization. The checker must see transform's stores, or it reports the
// read.
#include <polygpu/kernel.hpp>
#include <polygpu/polygpu.hpp>

namespace pg = polygpu;

int main() {
  const pg::Stream stream(pg::Device::at(0));
  pg::DeviceBuffer<float> input(stream, 64), output(stream, 64);
  pg::fill(stream, input, 1);
  pg::transform(stream, [] POLYGPU_DEVICE(float value) { return value + 1; }, output, input);
  pg::parallel_for(stream, output.size(),
                   [from = output.span(), to = input.span()]
                   POLYGPU_DEVICE(std::size_t i) { to[i] = from[i]; });
  stream.synchronize();
}
