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

TEST_CASE("a batch copies pieces of any length and alignment, and nothing beside them", "[runtime][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  constexpr std::size_t longest = pg::detail::max_piece_bytes;
  constexpr std::size_t size = 400000;
  const pg::Stream stream(test::first_device());
  const std::vector<int> ints = test::random_ints(size);
  const std::vector<char> values(ints.begin(), ints.end());
  const auto source = test::upload(stream, values);
  std::vector<char> expected(size);
  auto target = test::upload(stream, expected);

  pg::CopyBatch batch;
  std::size_t start = 0;
  std::size_t copies = 0;
  for (const std::size_t length :
       std::vector<std::size_t>{16, 0, 1, 3, 4, 1023, longest - 1, longest, longest + 1, 2 * longest + 5}) {
    for (const auto& [from_shift, to_shift] : {std::pair(0U, 0U), {4U, 8U}, {1U, 1U}, {0U, 3U}}) {
      batch.add(source.subspan(start + from_shift, length), target.subspan(start + to_shift, length));
      std::copy_n(&values[start + from_shift], length, &expected[start + to_shift]);
      start += (length / 16 + 2) * 16;
      ++copies;
    }
  }
  CHECK(batch.size() == copies);
  pg::copy(stream, batch);
  CHECK(test::same(test::download(stream, target), expected));
}

TEST_CASE("a batch refuses a bad copy that follows good ones between the same buffers", "[runtime][device]") {
  NEEDS_DEVICES(1);
  const pg::Stream stream(test::first_device());
  auto values = test::upload(stream, std::vector{1, 2, 3, 4, 5, 6});
  pg::CopyBatch batch;
  batch.add(values.subspan(0, 1), values.subspan(1, 1));
  CHECK_FAILS(invalid_argument, "overlap", batch.add(values.subspan(2, 2), values.subspan(3, 2)));
  CHECK_FAILS(invalid_argument, "the source has 8 bytes",
              batch.add(values.subspan(2, 2), values.subspan(5, 1)));
  CHECK(batch.size() == 1);
  pg::copy(stream, batch);
  CHECK(test::download(stream, values) == std::vector{1, 1, 3, 4, 5, 6});
}

TEST_CASE("a batch knows every buffer that it touches, also after it has been cleared", "[runtime][device]") {
  NEEDS_DEVICES(1);
  const pg::Stream owner(test::first_device()), other(test::first_device());
  auto kept = test::upload(owner, std::vector{1, 2, 3, 4});
  pg::CopyBatch batch;
  // Only a buffer that the batch knows can be found to have been destroyed.
  const auto check_knows = [&](const auto& add_copies) {
    batch.clear();
    {
      pg::DeviceBuffer<int> dropped(owner, 1);
      batch.add(kept.subspan(0, 1), kept.subspan(1, 1));
      add_copies(dropped);
    }
    CHECK_FAILS(invalid_argument, "has been destroyed", pg::copy(other, batch));
  };
  check_knows([&](auto& dropped) { batch.add(dropped, kept.subspan(2, 1)); });
  check_knows([&](auto& dropped) { batch.add(kept.subspan(2, 1), dropped); });
  check_knows([&](auto& dropped) {
    batch.add(kept.subspan(2, 1), dropped);
    batch.clear();
    batch.add(kept.subspan(2, 1), dropped);
  });
}
