#include "collective_checks.hpp"

namespace test {
namespace {

using Spans = std::vector<pg::DeviceSpan<int>>;
using Parts = std::vector<int>;

/// What any rank gives, which every process can work out.
Parts given_by(std::size_t rank, std::size_t size) {
  return random_ints(size, static_cast<unsigned>(rank + 1));
}

/// Each local rank's buffer. It begins an element into its allocation for odd counts, to be unaligned.
class Operands {
 public:
  Operands(pg::Communicator& ranks, std::size_t size, std::size_t seed_offset) : ranks_(ranks) {
    for (std::size_t place = 0; place < ranks.group().size(); ++place) {
      spans.push_back(buffers_.emplace_back(ranks.stream(place), size + size % 2).subspan(size % 2, size));
      pg::copy(ranks.stream(place), given_by(ranks.rank(place) + seed_offset, size), spans.back());
    }
  }

  [[nodiscard]] Spans own_parts(std::size_t count) const {
    Spans parts;
    for (const auto& whole : spans) parts.push_back(whole.subspan(ranks_.rank(parts.size()) * count, count));
    return parts;
  }

  Spans spans;

 private:
  pg::Communicator& ranks_;
  std::vector<pg::DeviceBuffer<int>> buffers_;
};

/// Reads in the streams' order, with no synchronize() before it.
void expect(const char* name, pg::Communicator& ranks, const Spans& outputs,
            const std::function<Parts(std::size_t rank)>& expected) {
  for (std::size_t place = 0; place < outputs.size(); ++place) {
    CAPTURE(name, ranks.rank(place));
    CHECK(same(download(ranks.stream(place), outputs[place]), expected(ranks.rank(place))));
  }
}

Parts part_of(const Parts& whole, std::size_t part, std::size_t count) {
  const auto elements = std::span(whole).subspan(part * count, count);
  return {elements.begin(), elements.end()};
}

Parts sum_of_all(std::size_t ranks, std::size_t size) {
  Parts sums(size);
  for (std::size_t rank = 0; rank < ranks; ++rank)
    std::ranges::transform(sums, given_by(rank, size), sums.begin(), std::plus());
  return sums;
}

Parts joined(std::size_t ranks, const std::function<Parts(std::size_t rank)>& part) {
  Parts whole;
  for (std::size_t rank = 0; rank < ranks; ++rank) std::ranges::copy(part(rank), std::back_inserter(whole));
  return whole;
}

/// A seed offset for outputs, so that they start with values that no rank gives.
constexpr std::size_t junk = 1000;

void check_same_size(pg::Communicator& ranks, std::size_t count, bool in_place) {
  const std::size_t n = ranks.size();
  const std::size_t root = count % n;
  const auto run = [&](const char* name, std::size_t size, const auto& collective, const auto& expected) {
    const Operands inputs(ranks, size, 0);
    const Operands outputs(ranks, size, junk);
    collective(inputs.spans, (in_place ? inputs : outputs).spans);
    expect(name, ranks, (in_place ? inputs : outputs).spans, expected);
    if (!in_place) expect("its inputs", ranks, inputs.spans, [&](auto rank) { return given_by(rank, size); });
  };
  const Parts sums = sum_of_all(n, count);
  run(
      "all_reduce", count, [&](auto& in, auto& out) { ranks.all_reduce(in, out); },
      [&](auto) { return Parts(sums); });
  run(
      "reduce", count, [&](auto& in, auto& out) { ranks.reduce(in, out, root); },
      [&](auto rank) { return rank == root ? sums : given_by(rank + (in_place ? 0 : junk), count); });
  run(
      "broadcast", count, [&](auto& in, auto& out) { ranks.broadcast(in, out, root); },
      [&](auto) { return given_by(root, count); });
  run(
      "all_to_all", n * count, [&](auto& in, auto& out) { ranks.all_to_all(in, out); },
      [&](auto rank) {
        return joined(n, [&](auto from) { return part_of(given_by(from, n * count), rank, count); });
      });
}

void check_whole_and_part(pg::Communicator& ranks, std::size_t count, bool in_place) {
  const std::size_t n = ranks.size();
  const Operands whole(ranks, n * count, 0);
  const Operands apart(ranks, count, junk);
  const Spans parts = in_place ? whole.own_parts(count) : apart.spans;
  const Parts sums = sum_of_all(n, n * count);
  ranks.reduce_scatter(whole.spans, parts);
  expect("reduce_scatter", ranks, parts, [&](auto rank) { return part_of(sums, rank, count); });
  ranks.all_gather(parts, whole.spans);
  expect("all_gather", ranks, whole.spans, [&](auto) { return Parts(sums); });
}

void check_messages(pg::Communicator& ranks, std::size_t count) {
  const std::size_t n = ranks.size();
  const Operands sent(ranks, count, 0);
  const Operands received(ranks, count, junk);
  std::vector<pg::Send> sends;
  std::vector<pg::Receive> receives;
  for (std::size_t place = 0; place < sent.spans.size(); ++place) {
    sends.emplace_back(sent.spans[place], (ranks.rank(place) + 1) % n);
    receives.emplace_back(received.spans[place], (ranks.rank(place) + n - 1) % n);
  }
  ranks.send_and_receive(sends, receives);
  expect("a ring", ranks, received.spans, [&](auto rank) { return given_by((rank + n - 1) % n, count); });
  if (n == 1) return;

  // What is sent is what the buffer held at the send.
  if (ranks.rank() == 0) ranks.send(received.spans[0], n - 1);
  if (ranks.rank() == 0) pg::fill(ranks.stream(), received.spans[0], 0);
  if (ranks.rank(sent.spans.size() - 1) != n - 1) return;
  ranks.receive(received.spans.back(), 0);
  CHECK(same(download(ranks.stream(sent.spans.size() - 1), received.spans.back()), given_by(n - 1, count)));
}

/// Small enough that sums and products are exact in every type. At most three ranks give a factor above 1.
int small_value(std::size_t rank, std::size_t index, bool is_signed) {
  const int magnitude = (rank + index) % 3 == 0 && rank < 9 ? 2 + static_cast<int>(index % 2) : 1;
  return is_signed && (index >> rank % 4) % 2 == 1 ? -magnitude : magnitude;
}

double reference(pg::Reduction reduction, std::size_t ranks, std::size_t index, bool is_signed) {
  double total = small_value(0, index, is_signed);
  for (std::size_t rank = 1; rank < ranks; ++rank) {
    const double value = small_value(rank, index, is_signed);
    switch (reduction) {
      case pg::Reduction::product: total *= value; break;
      case pg::Reduction::min: total = std::min(total, value); break;
      case pg::Reduction::max: total = std::max(total, value); break;
      case pg::Reduction::sum:
      case pg::Reduction::average: total += value; break;
    }
  }
  return reduction == pg::Reduction::average ? total / static_cast<double>(ranks) : total;
}

template <class T>
std::vector<double> reduce_small_values(pg::Communicator& ranks, pg::Reduction reduction, std::size_t count) {
  std::vector<pg::DeviceBuffer<T>> buffers;
  for (std::size_t place = 0; place < ranks.group().size(); ++place) {
    std::vector<T> values(count);
    for (std::size_t i = 0; i < count; ++i)
      values[i] = T(static_cast<float>(small_value(ranks.rank(place), i, !std::is_unsigned_v<T>)));
    buffers.push_back(upload(ranks.stream(place), values));
  }
  ranks.all_reduce(buffers, reduction);
  std::vector<double> results;
  for (const T value : download(buffers.back().stream(), buffers.back()))
    results.push_back(static_cast<float>(value));
  return results;
}

template <class T>
void check_reductions_of(pg::Communicator& ranks, std::size_t count, double epsilon) {
  using enum pg::Reduction;
  for (const pg::Reduction reduction : {sum, product, min, max, average}) {
    const std::vector<double> results = reduce_small_values<T>(ranks, reduction, count);
    // NCCL divides each term of an average, and so rounds each.
    const double tolerance = reduction == average ? 4 * epsilon : 0;
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const double exact = reference(reduction, ranks.size(), i, !std::is_unsigned_v<T>);
      const double expected = std::is_integral_v<T> ? std::trunc(exact) : exact;
      const bool is_right = std::abs(results[i] - expected) <= tolerance;
      if (!is_right) ++wrong;
    }
    CAPTURE(reduction, sizeof(T), std::is_unsigned_v<T>, epsilon);
    CHECK(wrong == 0);
  }
}

}  // namespace

void check_all_collectives(pg::Communicator& ranks, std::size_t count) {
  for (const bool in_place : {false, true}) {
    CAPTURE(ranks.size(), count, in_place);
    check_same_size(ranks, count, in_place);
    check_whole_and_part(ranks, count, in_place);
  }
  check_messages(ranks, count);
  ranks.barrier();
  ranks.synchronize();
}

void check_all_reductions(pg::Communicator& ranks, std::size_t count) {
  const auto check_integers = [&](auto... zeros) {
    (check_reductions_of<decltype(zeros)>(ranks, count, 0), ...);
  };
  check_integers(std::int8_t{}, std::int16_t{}, std::int32_t{}, std::int64_t{}, std::uint8_t{},
                 std::uint16_t{}, std::uint32_t{}, std::uint64_t{});
  check_reductions_of<pg::Half>(ranks, count, 0x1p-10);
  check_reductions_of<pg::BFloat16>(ranks, count, 0x1p-7);
  check_reductions_of<float>(ranks, count, 0x1p-23);
  // The results are read as floats.
  check_reductions_of<double>(ranks, count, 0x1p-23);
}

}  // namespace test
