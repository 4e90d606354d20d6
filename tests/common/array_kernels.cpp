#include "array_kernels.hpp"

#include <polygpu/kernel.hpp>

namespace test {

namespace pg = polygpu;

void add_index(pg::DistributedArray<int>& array) {
  pg::for_each(array, [] POLYGPU_DEVICE(int& value, std::size_t index) { value += static_cast<int>(index); });
}

void subtract(pg::DistributedArray<int>& from, const pg::DistributedArray<int>& amounts) {
  pg::transform([] POLYGPU_DEVICE(int value, int amount) { return value - amount; }, from, from, amounts);
}

long long sum(const pg::DistributedArray<int>& array) {
  return pg::transform_reduce(
      array, 0LL, [] POLYGPU_HOST_DEVICE(long long one, long long other) { return one + other; },
      [] POLYGPU_DEVICE(int value) { return static_cast<long long>(value); });
}

void differences(pg::DistributedArray<int>& input, pg::DistributedArray<int>& output, pg::Boundary boundary,
                 int reach) {
  pg::stencil(input, output, boundary, [reach] POLYGPU_DEVICE(const pg::Neighbourhood<int>& at) {
    return at(-reach) - 2 * at(reach) + static_cast<int>(at.row);
  });
}

}  // namespace test
