#include <polygpu/kernel.hpp>
#include <polygpu/polygpu.hpp>

#include <algorithm>
#include <cstdio>

namespace pg = polygpu;

int main() {
  constexpr std::size_t size = 100;
  const pg::DeviceGroup group = pg::DeviceGroup::all();
  std::vector<float> a(size * size), c(size * size);
  pg::DistributedArray<float> twos(group, a);
  pg::for_each(twos, [] POLYGPU_DEVICE(float& value, std::size_t) { value = 2; });
  twos.gather(a);
  pg::matmul(group, pg::MatrixView(a, size, size), pg::MatrixView(a, size, size),
             pg::MatrixView(c, size, size));
  std::printf("C++ multiplied on %zu devices\n", group.size());
  return std::ranges::count(c, 4.0F * size) == size * size ? 0 : 1;
}
