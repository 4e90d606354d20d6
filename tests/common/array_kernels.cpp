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

namespace {

struct Tally {
  int of_remainder[remainders];
};

struct TallyOne {
  POLYGPU_DEVICE Tally operator()(int value) {  // NOLINT(readability-make-member-function-const)
    Tally tally{};
    tally.of_remainder[value % remainders] = weight;
    return tally;
  }

  int weight = 1;
};

}  // namespace

std::vector<int> count_remainders(const pg::DistributedArray<int>& array) {
  const auto add = [] POLYGPU_HOST_DEVICE(Tally one, const Tally& other) {
    for (int i = 0; i < remainders; ++i) one.of_remainder[i] += other.of_remainder[i];
    return one;
  };
  const Tally tally = pg::transform_reduce(array, Tally{}, add, TallyOne{});
  return {std::begin(tally.of_remainder), std::end(tally.of_remainder)};
}

void differences(pg::DistributedArray<int>& input, pg::DistributedArray<int>& output, pg::Boundary boundary,
                 int reach) {
  pg::stencil(input, output, boundary, [reach] POLYGPU_DEVICE(const pg::Neighbourhood<int>& at) {
    return at(-reach) - 2 * at(reach) + static_cast<int>(at.row);
  });
}

}  // namespace test
