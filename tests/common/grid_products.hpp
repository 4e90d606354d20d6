// Products of NdArrays, for the tests in one process and for those under MPI.
#pragma once

#include <polygpu/polygpu.hpp>

#include "array_checks.hpp"

namespace test {

/// Over a DeviceGroup or a Communicator. The numbers are whole, so that the results are exact.
template <class Ranks>
void check_products_of_arrays(const Ranks& ranks) {
  for (const auto& [m, n, k] :
       {std::array<std::size_t, 3>{37, 41, 700}, {2, 1, 3}, {5, 4, 9}, {5, 9, 0}, {0, 4, 4}}) {
    const pg::ProcessGrid grid = pg::ProcessGrid::for_product(m, n, ranks.size());
    const auto numbers = [](std::size_t count, unsigned seed) {
      const std::vector<int> whole = small_ints(count, seed);
      return std::vector<double>(whole.begin(), whole.end());
    };
    const std::vector<double> of_a = numbers(m * k, 1), of_b = numbers(k * n, 2), of_c = numbers(m * n, 3);
    // In the small products, C's halo leaves some of its blocks empty. Otherwise A is on C's grid, and B is
    // not.
    pg::NdArray<double, 2> a(ranks, pg::NdShape(m, k).cut_into({grid.rows, grid.columns}));
    pg::NdArray<double, 2> b(ranks, pg::NdShape(k, n).cut_into({grid.columns, grid.rows}));
    pg::NdArray<double, 2> c(ranks,
                             pg::NdShape(m, n).with_halo(n < 4 ? 0 : 3).cut_into({grid.rows, grid.columns}));
    a.scatter(of_a);
    b.scatter(of_b);
    c.scatter(of_c);
    pg::matmul(a, b, c, {.alpha = 2, .beta = 3});

    for (const auto& shard : c.shards()) {
      std::vector<double> found(shard.size()), expected;
      shard.download(found);
      for (std::size_t i = 0; i < found.size(); ++i) {
        const std::size_t row = shard.first(0) + i / shard.extent(1),
                          column = shard.first(1) + i % shard.extent(1);
        expected.push_back(3 * of_c[row * n + column]);
        for (std::size_t along = 0; along < k; ++along)
          expected.back() += 2 * of_a[row * k + along] * of_b[along * n + column];
      }
      CHECK(same(found, expected));
    }
  }
}

}  // namespace test
