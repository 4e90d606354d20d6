#include "array_checks.hpp"

#include <random>

namespace test {
namespace {

template <int N>
pg::NdShape<N> random_shape(std::mt19937& dice) {
  // Rows of each length have a layout of their own.
  constexpr std::array row_lengths{3, 18, 45, 260};
  constexpr std::array other_lengths{0, 0, 24, 10, 5};
  std::array<std::size_t, N> extents{};
  std::array<std::size_t, N> halos{};
  std::array<pg::Boundary, N> boundaries{};
  for (std::size_t axis = 0; axis < N; ++axis) {
    halos[axis] = dice() % (N < 3 ? 4 : 2);
    const std::size_t most = axis + 1 == N ? row_lengths.at(dice() % (N < 3 ? 4 : 3)) : other_lengths[N];
    extents[axis] = halos[axis] + 2 + (axis + 1 == N ? most + dice() % 4 : dice() % most);
    boundaries[axis] = static_cast<pg::Boundary>(dice() % 4);
  }
  const auto axis = [&] { return static_cast<int>(dice() % N); };
  return pg::NdShape<N>(extents)
      .with_halos(halos)
      .with_boundaries(boundaries)
      .cut_along({axis(), axis(), axis()});
}

template <int N>
void check_several_fields(const Field<N>& source, const Words& points, std::mt19937& dice) {
  using On = OnPoints<N>;
  const pg::NdShape<N> shape = source.shape().with_halo(1).cut_along({static_cast<int>(dice() % N), N - 1});
  Field<N> input = source.redistribute(shape);
  CHECK(holds(input, points));
  On::mark_boundary(input);
  auto sum = Field<N>::like(input);
  auto other = Field<N>::like(input);
  sum.copy_from(source);
  pg::DeviceScalar<Word> total(input);
  On::mix_fields(input, pg::DeviceScalar<Word>(input, 7), sum, other, total);

  std::array<int, N> before{-1};
  std::array<int, N> after{};
  after.back() = 1;
  Words sums = On::shifted(shape, points, before);
  Words others = On::shifted(shape, points, after);
  for (std::size_t i = 0; i < points.size(); ++i) {
    sums[i] = points[i] + 7 * sums[i];
    others[i] += static_cast<Word>(i);
  }
  CHECK(holds(sum, sums));
  CHECK(holds(other, others));
  CHECK(total.value() == model::sum(sums));
}

template <int N>
void check_random_shape(const pg::Communicator& ranks, unsigned seed) {
  using On = OnPoints<N>;
  INFO(N << " dimensions, seed " << seed);
  std::mt19937 dice(seed * 4 + N);
  const pg::NdShape<N> shape = random_shape<N>(dice);
  const Words points = model::uniform(shape.size(), seed, 0, UINT32_MAX);
  Field<N> now(ranks, shape);
  auto next = Field<N>::like(now);
  On::mark_boundary(now);
  On::mark_boundary(next);
  now.scatter(points);
  check_several_fields(now, points, dice);

  // With no wait in between, so that a missing one would show.
  On::weigh_surroundings(now, next);
  On::weigh_surroundings(next, now);
  On::weigh_halos(now, next);
  CHECK(holds(next, On::weighed(shape, On::weighed(shape, On::weighed(shape, points)))));
}

}  // namespace

void check_array_algorithms(const pg::Communicator& ranks, const std::vector<std::size_t>& sizes,
                            Word distinct) {
  using Array = pg::NdArray<Word>;
  const auto own_sizes = sizes.begin() + static_cast<std::ptrdiff_t>(ranks.rank());
  Array keys = Array::with_shard_sizes(
      ranks, {own_sizes, own_sizes + static_cast<std::ptrdiff_t>(ranks.group().size())});
  Array values = Array::like(keys);
  Array output = Array::like(keys);
  const std::size_t size = keys.size();
  INFO(size << " elements, " << distinct << " distinct");
  const Words host_keys = model::uniform(size, 1, 0, distinct);
  const Words host_values = model::uniform(size, 2, 0, UINT32_MAX);
  OnNd::fill_uniform(keys, 1, 0, distinct);
  OnNd::fill_uniform(values, 2, 0, UINT32_MAX);
  CHECK(holds(keys, host_keys));

  CHECK(OnNd::sum(values).value() == model::sum(host_values));
  CHECK(OnNd::dot(keys, values).value() == model::dot(host_keys, host_values));
  if (size != 0) {
    CHECK(OnNd::smallest(keys) == model::smallest(host_keys));
    CHECK(OnNd::largest(keys) == model::largest(host_keys));
  }
  for (const auto& counts : OnNd::histogram(values, 50, 60))
    CHECK(download(counts.stream(), counts) == model::histogram(host_values, 50, 60));
  OnNd::inclusive_scan(values, output);
  CHECK(holds(output, model::inclusive_scan(host_values)));
  output.copy_from(values);
  OnNd::exclusive_scan(output, output, 5);
  CHECK(holds(output, model::exclusive_scan(host_values, 5)));

  CHECK(holds(OnNd::copy_if(values), model::copy_if(host_values)));
  CHECK(holds(OnNd::unique(keys), model::unique(host_keys)));
  const auto [run_keys, run_values] = OnNd::reduce_by_key(keys, values);
  CHECK(holds(run_keys, model::unique(host_keys)));
  CHECK(holds(run_values, model::reduce_by_key(host_keys, host_values)));
  output.copy_from(values);
  CHECK(OnNd::partition(output) == model::copy_if(host_values).size());
  CHECK(holds(output, model::partition(host_values)));

  const auto rank_count = static_cast<Word>(ranks.size());
  const Array moved = OnNd::migrate(values, rank_count);
  CHECK(holds(moved, model::migrate(host_values, rank_count)));
  CHECK(moved.shards()[0].size() == model::histogram(host_values, rank_count, rank_count)[ranks.rank()]);
  Array indices = Array::like(keys);
  const Words order = model::permutation(size, 3);
  indices.scatter(order);
  OnNd::gather(moved, indices, output);
  CHECK(holds(output, model::gather(model::migrate(host_values, rank_count), order)));
  OnNd::scatter(values, indices, output);
  CHECK(holds(output, model::scatter(host_values, order, Words(size))));

  auto places = pg::NdArray<std::size_t>::like(keys);
  places.scatter(model::sorted_places(Words(size)));
  OnNd::sort_by_key(keys, places);
  CHECK(holds(keys, model::sorted(host_keys)));
  CHECK(holds(places, model::sorted_places(host_keys)));
  OnNd::sort(values);
  CHECK(holds(values, model::sorted(host_values)));
}

void check_array_algorithms(const pg::Communicator& ranks) {
  const auto repeating = [&](std::vector<std::size_t> sizes) {
    for (std::size_t rank = 0; sizes.size() < ranks.size(); ++rank) sizes.push_back(sizes[rank]);
    sizes.resize(ranks.size());
    return sizes;
  };
  check_array_algorithms(ranks, repeating({0}), 2);
  check_array_algorithms(ranks, repeating({1}), 1);
  check_array_algorithms(ranks, repeating({0, 1, 0, 3, 2}), 2);
  check_array_algorithms(ranks, repeating({700, 0, 1, 300}), 1);
  check_array_algorithms(ranks, repeating({5000, 4100, 37}), 3);
}

void check_random_shapes(const pg::Communicator& ranks, unsigned seeds) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    check_random_shape<1>(ranks, seed);
    check_random_shape<2>(ranks, seed);
    check_random_shape<3>(ranks, seed);
    check_random_shape<4>(ranks, seed);
  }
}

bool check_recorded_steps(const pg::Communicator& ranks, std::size_t steps_per_graph) {
  using On = OnPoints<2>;
  const auto shape = pg::NdShape(19, 22).with_halo(1).with_boundary(pg::Boundary::periodic).cut_along({0, 1});
  Field<2> now(ranks, shape);
  auto next = Field<2>::like(now);
  auto sum = Field<2>::like(now);
  pg::DeviceScalar<Word> factor(now);
  pg::DeviceScalar<Word> total(now);
  Words points = model::uniform(shape.size(), 1, 0, 1000);
  Words sums(points.size());
  now.scatter(points);
  pg::Recording recording(ranks.group(), [&] { On::mix_fields(now, factor, sum, next, total); },
                          {.swaps = {{now, next}}, .steps_per_graph = steps_per_graph});
  CHECK(holds(now, points));
  CHECK(holds(sum, sums));

  for (const Word steps : {1, 0, 9, 2, 5}) {
    factor.set(steps);
    recording.replay(steps);
    for (Word step = 0; step < steps; ++step) {
      const Words before = On::shifted(shape, points, {-1, 0});
      points = On::shifted(shape, points, {0, 1});
      for (std::size_t i = 0; i < points.size(); ++i) {
        sums[i] += steps * before[i];
        points[i] += static_cast<Word>(i);
      }
    }
  }
  CHECK(holds(now, points));
  CHECK(holds(sum, sums));
  CHECK(total.value() == model::sum(sums));
  return recording.is_graph();
}

}  // namespace test
