#include "array_checks.hpp"
#include "collective_checks.hpp"

namespace {

using Line = pg::NdArray<test::Word>;

bool is_recorded_as_graph(const pg::DeviceGroup& group) {
  const pg::Communicator ranks(group, {pg::Transport::portable});
  const bool is_graph = test::check_recorded_steps(ranks, 1);
  CHECK(test::check_recorded_steps(ranks, 3) == is_graph);
  return is_graph;
}

}  // namespace

TEST_CASE("a recorded step swaps its buffers, and sees a scalar change", "[arrays][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  CHECK(is_recorded_as_graph(test::devices_of_first_gpu()));
}

TEST_CASE("a step over several GPUs is one graph, with or without peer access", "[arrays]") {
  ON_SIMULATED("POLYGPU_SIM=devices=4,schedule=random", "POLYGPU_SIM=devices=3,peer=none,schedule=lazy");
  CHECK(is_recorded_as_graph(pg::DeviceGroup::all()));
}

TEST_CASE("where a graph cannot span GPUs, a replay calls the step", "[arrays]") {
  ON_SIMULATED("POLYGPU_SIM=vendor=amd,schedule=random");
  CHECK(!is_recorded_as_graph(pg::DeviceGroup::all()));
}

TEST_CASE("a recording turns three buffers through scans, histograms and collectives", "[arrays][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const pg::DeviceGroup group = test::devices_of_first_gpu();
  const pg::Communicator ranks(group);
  std::array<test::Words, 3> expected;
  std::vector<pg::DistributedArray<test::Word>> arrays;
  for (std::uint64_t seed = 0; test::Words & words : expected)
    arrays.emplace_back(group, words = test::model::uniform(500, ++seed, 0, 99));
  std::vector<pg::DeviceBuffer<std::size_t>> totals;
  for (const auto& shard : arrays[0].shards()) totals.emplace_back(shard.stream(), 4);
  const auto step = [&] {
    test::OnDistributed::inclusive_scan(arrays[0], arrays[2]);
    ranks.on(totals).all_reduce(test::OnDistributed::histogram(arrays[2], 4, 4), totals);
  };
  pg::Recording recording(group, step,
                          {.swaps = {{arrays[0], arrays[1]}, {arrays[1], arrays[2]}}, .steps_per_graph = 2});
  CHECK(recording.reason().empty());
  for (const std::size_t steps : {1, 7}) {
    recording.replay(steps);
    for (std::size_t done = 0; done < steps; ++done) {
      expected[2] = test::model::inclusive_scan(expected[0]);
      std::ranges::rotate(expected, expected.begin() + 1);
    }
  }
  for (std::size_t i = 0; i < arrays.size(); ++i)
    CHECK(test::same(test::gathered(arrays[i]), expected.at(i)));
  CHECK(test::download(totals[0].stream(), totals[0])[1] ==
        group.size() * test::model::histogram(expected[1], 4, 4)[1]);
}

TEST_CASE("a step that must wait on the host is called at each replay, and says why", "[arrays][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  Line words(test::devices_of_first_gpu(), pg::NdShape(100));
  test::OnNd::fill_uniform(words, 1, 0, 3);
  const auto step = [&] {
    test::OnNd::inclusive_scan(words, words);
    words = test::OnNd::unique(words);
  };
  pg::Recording recording(words.group(), step);
  CHECK(test::contains(recording.reason(), "unique of an array waits on the host"));
  recording.replay();
  CHECK(test::holds(words,
                    test::model::unique(test::model::inclusive_scan(test::model::uniform(100, 1, 0, 3)))));
}

TEST_CASE("a recording refuses what a replay would not repeat", "[arrays][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const pg::DeviceGroup group = test::devices_of_first_gpu();
  Line now(group, pg::NdShape(10));
  Line next = Line::like(now);
  now.scatter(test::Words(10, 1));
  pg::DeviceBuffer<int> aside(pg::Stream(group.primary()), 1);
  const auto scan = [&] { test::OnNd::inclusive_scan(now, next); };
  const auto record = [&](const std::function<void()>& step) {
    pg::Recording(group, step, {.swaps = {{now, next}}});
  };
  pg::DeviceScalar<int> one(now);
  pg::DeviceScalar<int> other(now);
  CHECK_FAILS(invalid_argument, "name it in RecordingOptions::swaps", record([&] { std::swap(one, other); }));
  CHECK_FAILS(bad_state, "not among those that are being recorded",
              record([&] { pg::fill(aside.stream(), aside, 1); }));
  pg::Communicator on_own_streams(group);
  CHECK_FAILS(bad_state, "not among those that are being recorded",
              record([&] { on_own_streams.barrier(); }));
  CHECK_FAILS(bad_state, "while the stream is captured",
              record([&] { static_cast<void>(test::OnNd::sum(now).value()); }));
  CHECK_FAILS(invalid_argument, "steps_per_graph must be from 1",
              pg::Recording(group, scan, {.steps_per_graph = 0}));
  CHECK(test::holds(now, test::Words(10, 1)));

  pg::Recording recording(group, scan, {.swaps = {{now, next}}});
  std::swap(now, next);
  std::swap(now, next);
  recording.replay();
  CHECK(test::OnNd::sum(now).value() == 55);
  now = Line::like(next);
  CHECK_FAILS(bad_state, "has been replaced", recording.replay());
}
