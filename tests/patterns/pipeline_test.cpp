#include <set>

#include "kernels.hpp"
#include "support.hpp"

namespace {

void add_one(const pg::Stream& stream, pg::DeviceSpan<const int> input, pg::DeviceSpan<int> output,
             const pg::Chunk&) {
  pg::copy(stream, input, output);
  test::add(stream, output, output, 1);
}

void keep_first(const pg::Stream& stream, pg::DeviceSpan<const int> input, pg::DeviceSpan<int> output,
                const pg::Chunk&) {
  pg::copy(stream, input.subspan(0, 1), output);
}

/// Gives so many chunks, each of its own number.
auto numbers(std::size_t chunks, std::atomic<std::size_t>& given) {
  return [chunks, &given](std::span<int> room) -> std::size_t {
    if (given == chunks) return 0;
    std::ranges::fill(room, static_cast<int>(given++));
    return room.size();
  };
}

}  // namespace

TEST_CASE("a pipeline's results are whole and in order", "[patterns][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const auto group = pg::DeviceGroup::all();
  for (unsigned seed = 0; seed < 12; ++seed) {
    std::mt19937 random(seed);
    const std::vector<int> values = test::random_ints(seed < 3 ? seed : random() % 3000, seed);
    pg::PipelineOptions options{.slots = 1 + random() % 3};
    if (seed % 4 != 3) options.chunk_size = 50 + random() % 100;
    const auto pipeline = pg::Pipeline<int>(options)
                              .then(group, add_one)
                              .then(seed % 2 == 0 ? group : pg::DeviceGroup{test::last_device()}, add_one);
    std::vector<int> expected = values, results(values.size());
    for (int& value : expected) value += 2;
    const pg::PipelineReport report = pipeline.run(values, results);
    INFO("seed " << seed);
    CHECK(test::same(results, expected));
    CHECK(report.chunks == pg::divide_up(values.size(), report.chunk_size));
  }
}

TEST_CASE("a pipeline between pinned buffers goes round its default slots", "[patterns][device]") {
  NEEDS_DEVICES(1);
  const pg::Stream stream(test::first_device());
  const std::vector<int> values = test::random_ints(500001);
  pg::PinnedBuffer<int> input(stream, values.size()), output(stream, values.size());
  std::ranges::copy(values, input.begin());
  std::ranges::fill(output, 0);
  std::set<const int*> slots;
  const auto pass_on = [&](const pg::Stream& own, auto from, auto to, const pg::Chunk&) {
    slots.insert(from.data());
    pg::copy(own, from, to);
  };
  const pg::PipelineReport report = pg::Pipeline<int>().then({stream.device()}, pass_on).run(input, output);
  CHECK(test::same(std::vector(output.begin(), output.end()), values));
  CHECK(report.chunks > 3);
  CHECK(slots.size() == 3);
}

TEST_CASE("a slow sink holds the source back", "[patterns][device]") {
  NEEDS_DEVICES(1);
  std::atomic<std::size_t> given = 0;
  std::size_t most_ahead = 0;
  std::vector<int> firsts;
  pg::Pipeline<int>({.chunk_size = 10, .slots = 3})
      .then({test::first_device()}, keep_first, [](std::size_t) { return 1; })
      .run(numbers(6, given), [&](std::span<const int> result, const pg::Chunk& chunk) {
        std::this_thread::sleep_for(5ms);
        most_ahead = std::max(most_ahead, given - chunk.number);
        firsts.insert(firsts.end(), result.begin(), result.end());
      });
  CHECK(firsts == std::vector{0, 1, 2, 3, 4, 5});
  CHECK(most_ahead <= 3);
}

TEST_CASE("a pipeline passes on failures, and keeps what came before", "[patterns][device]") {
  NEEDS_DEVICES(1);
  const auto pipeline = pg::Pipeline<int>({.chunk_size = 10}).then(pg::DeviceGroup::all(), add_one);
  std::atomic<std::size_t> given = 0;
  std::size_t sunk = 0;
  const auto count = [&](std::span<const int>, const pg::Chunk&) { ++sunk; };
  CHECK_THROWS_AS(pipeline.run(
                      [&](std::span<int> room) {
                        return given < 7 ? numbers(7, given)(room) : throw std::logic_error("cut off");
                      },
                      count),
                  std::logic_error);
  CHECK(sunk == 7);
  CHECK_THROWS_AS(
      pipeline.run(numbers(SIZE_MAX, given),
                   [](std::span<const int>, const pg::Chunk&) { throw std::logic_error("full"); }),
      std::logic_error);
  CHECK_FAILS(invalid_argument, "more than a chunk",
              pipeline.run([](std::span<int>) { return std::size_t{11}; }, count));
  std::vector<int> three(3), four(4);
  CHECK_FAILS(invalid_argument, "the stages give 12 bytes but the output has 16", pipeline.run(three, four));
  CHECK_FAILS(invalid_argument, "no stage", pg::Pipeline<int>().run(three, three));
}

TEST_CASE("a stream of a hundred times the devices' memory runs in flat memory", "[patterns]") {
  ON_SIMULATED("POLYGPU_SIM=devices=2,memory=1MiB");
  constexpr std::size_t total_bytes = std::size_t{200} << 20;
  std::size_t sent = 0, arrived = 0, early_peak = 0;
  const auto pass_on = [](const pg::Stream& stream, auto input, auto output, const pg::Chunk&) {
    pg::copy(stream, input, output);
  };
  pg::Pipeline<char>()
      .then(pg::DeviceGroup::all(), pass_on)
      .run(
          [&](std::span<char> room) {
            if (sent < total_bytes / 10) early_peak = test::peak_memory_bytes();
            const std::size_t bytes = std::min(room.size(), total_bytes - sent);
            sent += bytes;
            return bytes;
          },
          [&](std::span<const char> results, const pg::Chunk&) { arrived += results.size(); });
  CHECK(arrived == total_bytes);
  CHECK(test::memory_stayed_flat(early_peak));
}
