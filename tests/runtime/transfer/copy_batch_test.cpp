#include "support.hpp"

TEST_CASE("a batch copies scattered ranges in every direction", "[runtime][device]") {
  NEEDS_DEVICES(1);
  constexpr std::size_t size = 60000;
  const std::vector<int> values = test::random_ints(size);
  struct Move {
    std::size_t from, to, count;
  };
  std::vector<Move> moves;
  std::vector<int> expected(size);
  std::mt19937 random(1);
  for (std::size_t to = 0; to < 50000; to += moves.back().count + random() % 3) {
    moves.push_back({random() % 50000, to, random() % 50 == 0 ? 9000 : random() % 70});
    std::copy_n(&values[moves.back().from], moves.back().count, &expected[to]);
  }

  test::for_each_direction(
      [&](const pg::Stream& stream, auto from, const pg::Stream& here, auto to, const pg::Stream& there) {
        test::Anywhere source(from, here, values);
        test::Anywhere target(to, there, std::vector<int>(size));
        pg::CopyBatch batch;
        source.visit([&](auto one) {
          target.visit([&](auto other) {
            for (const Move& move : moves)
              batch.add(one.subspan(move.from, move.count), other.subspan(move.to, move.count));
          });
        });
        CHECK(batch.size() == moves.size());
        pg::copy(stream, batch);
        batch.clear();
        stream.synchronize();
        CHECK(test::same(target.read(), expected));
      });
}

TEST_CASE("one batch may mix directions, be long, and copy single bytes", "[runtime][device]") {
  NEEDS_DEVICES(1);
  constexpr std::size_t size = 20000;
  const pg::Stream stream(test::first_device());
  const std::vector<int> ints = test::random_ints(size);
  const std::vector<char> values(ints.begin(), ints.end());
  const auto source = test::upload(stream, values);
  pg::DeviceBuffer<char> reversed(stream, size);
  std::vector<char> on_host(size);
  pg::CopyBatch batch;
  for (std::size_t i = 0; i < size; ++i) {
    batch.add(source.subspan(i, 1), reversed.subspan(size - 1 - i, 1));
    batch.add(source.subspan(i, 1), std::span(on_host).subspan(i, 1));
  }
  pg::copy(stream, batch);
  CHECK(test::same(on_host, values));
  CHECK(test::same(test::download(stream, reversed), std::vector(values.rbegin(), values.rend())));

  CHECK_FAILS(invalid_argument, "batched copy 40000: the source has 2 bytes",
              batch.add(source.subspan(0, 2), reversed));
  CHECK_FAILS(invalid_argument, "overlap", batch.add(reversed.subspan(0, 2), reversed.subspan(1, 2)));
}
