#include "collective_checks.hpp"

#include <array>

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

void send_round_the_ring(pg::Communicator& ranks, const Spans& sent, const Spans& received) {
  const std::size_t n = ranks.size();
  std::vector<pg::Send> sends;
  std::vector<pg::Receive> receives;
  for (std::size_t place = 0; place < sent.size(); ++place) {
    // In two halves, so that a rank has several messages.
    const std::size_t half = sent[place].size() / 2;
    sends.emplace_back(sent[place].subspan(0, half), (ranks.rank(place) + 1) % n);
    sends.emplace_back(sent[place].subspan(half), (ranks.rank(place) + 1) % n);
    receives.emplace_back(received[place].subspan(0, half), (ranks.rank(place) + n - 1) % n);
    receives.emplace_back(received[place].subspan(half), (ranks.rank(place) + n - 1) % n);
  }
  ranks.send_and_receive(sends, receives);
}

void check_messages(pg::Communicator& ranks, std::size_t count) {
  const std::size_t n = ranks.size();
  const Operands sent(ranks, count, 0);
  const Operands received(ranks, count, junk);
  send_round_the_ring(ranks, sent.spans, received.spans);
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

/// With zeros among them, and none at all for rank 1 to send.
std::size_t count_between(std::size_t from, std::size_t to, std::size_t scale) {
  return from == 1 ? 0 : (from + 2 * to + 3) % 5 * scale;
}

struct VaryingCounts {
  VaryingCounts(const pg::Communicator& ranks, std::size_t scale) {
    for (std::size_t place = 0; place < ranks.group().size(); ++place) {
      sent.emplace_back();
      received.emplace_back();
      for (std::size_t other = 0; other < ranks.size(); ++other) {
        sent.back().push_back(count_between(ranks.rank(place), other, scale));
        received.back().push_back(count_between(other, ranks.rank(place), scale));
      }
    }
  }

  pg::Communicator::Counts sent, received;
};

/// A rank's output of `size` elements after an all-to-all with those counts, if it held junk before.
Parts varying_result(std::size_t ranks, std::size_t rank, std::size_t size, std::size_t scale) {
  Parts result = given_by(rank + junk, size);
  auto next = result.begin();
  for (std::size_t from = 0; from < ranks; ++from) {
    std::size_t first = 0;
    for (std::size_t to = 0; to < rank; ++to) first += count_between(from, to, scale);
    next = std::copy_n(given_by(from, size).data() + first, count_between(from, rank, scale), next);
  }
  return result;
}

/// Longer than any rank's parts together.
std::size_t room_for_varying(const pg::Communicator& ranks, std::size_t scale) {
  return 4 * scale * ranks.size() + 1;
}

void check_gathering_on_host(pg::Communicator& ranks, std::size_t scale) {
  const auto bytes_of = [&](std::size_t rank) {
    return rank == 1 ? std::string() : std::string(scale * (rank + 1), '\0') + std::to_string(rank);
  };
  std::vector<std::string> own;
  for (std::size_t place = 0; place < ranks.group().size(); ++place)
    own.push_back(bytes_of(ranks.rank(place)));
  std::vector<std::string> all;
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) all.push_back(bytes_of(rank));
  CHECK(same(pg::detail::all_gather_on_host(ranks, own), all));
}

}  // namespace

pg::DeviceGroup devices_of_first_gpu() {
  std::vector<pg::Device> devices = pg::discover().devices;
  std::erase_if(devices, [](pg::Device device) {
    return device.properties().uuid != first_device().properties().uuid;
  });
  return pg::DeviceGroup(devices);
}

std::vector<pg::Stream> new_streams(const pg::Communicator& ranks) {
  std::vector<pg::Stream> streams;
  for (const pg::Device device : ranks.group()) streams.emplace_back(device);
  return streams;
}

pg::Graph capture_on_all(const std::vector<pg::Stream>& streams, const std::function<void()>& enqueue) {
  return pg::Graph::capture(streams[0], [&] {
    for (const pg::Stream& stream : streams) stream.wait(streams[0]);
    enqueue();
    for (const pg::Stream& stream : streams) streams[0].wait(stream);
  });
}

void launch_on_all(const std::vector<pg::Stream>& streams, const pg::Graph& graph) {
  for (const pg::Stream& stream : streams) streams[0].wait(stream);
  graph.launch(streams[0]);
  for (const pg::Stream& stream : streams) stream.wait(streams[0]);
}

void check_varying_counts(pg::Communicator& ranks, std::size_t scale) {
  CAPTURE(ranks.size(), scale);
  const VaryingCounts counts(ranks, scale);
  CHECK(ranks.exchange_counts(counts.sent) == counts.received);
  const std::size_t size = room_for_varying(ranks, scale);
  Operands inputs(ranks, size, 0);
  const Operands outputs(ranks, size, junk);
  for (std::size_t place = 0; place < inputs.spans.size(); ++place) {
    if (ranks.rank(place) == 1) inputs.spans[place] = {};
  }
  ranks.all_to_all(inputs.spans, counts.sent, outputs.spans, counts.received);
  expect("all_to_all with counts", ranks, outputs.spans,
         [&](auto rank) { return varying_result(ranks.size(), rank, size, scale); });
  check_gathering_on_host(ranks, scale);
}

void check_on_callers_streams(pg::Communicator& ranks) {
  const std::vector<pg::Stream> streams = new_streams(ranks);
  const pg::DistributedArray<int> array(ranks.group(), pg::ArrayShape::vector(0));
  std::array handles{ranks.on(streams), ranks.on(array.shards()), ranks.on(new_streams(ranks))};
  CHECK(handles[0].stream() == streams[0]);
  CHECK(handles[1].stream() == array.shards()[0].stream());
  check_all_collectives(handles[1], 5);

  // Nothing of ours orders the handles' streams.
  constexpr std::size_t count = 20'001;
  std::vector<Operands> values;
  for (pg::Communicator& handle : handles) values.emplace_back(handle, count, 0);
  for (std::size_t number = 0; number < handles.size(); ++number) {
    handles.at(number).all_reduce(values[number].spans);
    handles.at(number).barrier();
  }
  for (std::size_t number = 0; number < handles.size(); ++number) {
    expect("all_reduce", handles.at(number), values[number].spans,
           [&](auto) { return sum_of_all(ranks.size(), count); });
  }
}

void check_captured_collectives(pg::Communicator& communicator, std::size_t count) {
  CAPTURE(communicator.size(), count);
  const std::vector<pg::Stream> streams = new_streams(communicator);
  pg::Communicator ranks = communicator.on(streams);
  const std::size_t n = ranks.size();
  const std::size_t size = n * count;
  const std::size_t room = room_for_varying(ranks, count);
  const VaryingCounts counts(ranks, count);
  const Operands given(ranks, size, junk), given_unevenly(ranks, room, junk), uneven(ranks, room, junk);
  const Operands sums(ranks, size, junk), at_root(ranks, size, junk), spread(ranks, size, junk);
  const Operands part(ranks, count, junk), whole(ranks, size, junk), passed_on(ranks, size, junk);
  const pg::Graph graph = capture_on_all(streams, [&] {
    ranks.all_reduce(given.spans, sums.spans);
    ranks.reduce(given.spans, at_root.spans, n - 1);
    ranks.broadcast(at_root.spans, spread.spans, n - 1);
    ranks.reduce_scatter(given.spans, part.spans);
    ranks.all_gather(part.spans, whole.spans);
    ranks.barrier();
    send_round_the_ring(ranks, given.spans, passed_on.spans);
    ranks.all_to_all(passed_on.spans, passed_on.spans);
    ranks.all_to_all(given_unevenly.spans, counts.sent, uneven.spans, counts.received);
  });
  expect("before the launch", ranks, sums.spans, [&](auto rank) { return given_by(rank + junk, size); });

  // The first launch has other inputs than the second.
  launch_on_all(streams, graph);
  for (std::size_t place = 0; place < streams.size(); ++place) {
    pg::copy(streams[place], given_by(ranks.rank(place), size), given.spans[place]);
    pg::copy(streams[place], given_by(ranks.rank(place), room), given_unevenly.spans[place]);
  }
  ranks.barrier();
  launch_on_all(streams, graph);
  ranks.synchronize();
  for (const Operands* result : {&sums, &spread, &whole})
    expect("a captured reduction", ranks, result->spans, [&](auto) { return sum_of_all(n, size); });
  expect("a captured ring and all_to_all", ranks, passed_on.spans, [&](auto rank) {
    return joined(n, [&](auto from) { return part_of(given_by((from + n - 1) % n, size), rank, count); });
  });
  expect("a captured all_to_all with counts", ranks, uneven.spans,
         [&](auto rank) { return varying_result(n, rank, room, count); });
}

void check_splitting(pg::Communicator& ranks) {
  const std::size_t n = ranks.size();
  const auto for_each_place = [&](const auto& number_for) {
    std::vector<int> numbers;
    for (std::size_t place = 0; place < ranks.group().size(); ++place)
      numbers.push_back(number_for(static_cast<int>(ranks.rank(place))));
    return numbers;
  };
  // Even and odd ranks, each in reverse.
  std::size_t places = 0;
  for (pg::Communicator& part : ranks.split(for_each_place([](int rank) { return rank % 2 * 7; }),
                                            for_each_place([](int rank) { return -rank; }))) {
    for (std::size_t place = 0; place < part.group().size(); ++place, ++places) {
      const auto old_place = std::ranges::find(ranks.group(), part.group()[place]) - ranks.group().begin();
      const std::size_t old_rank = ranks.rank(static_cast<std::size_t>(old_place));
      CHECK(part.size() == (n + 1 - old_rank % 2) / 2);
      CHECK(part.rank(place) == (n - 1 - old_rank) / 2);
    }
    if (part.size() > 1) CHECK(part.transport() == ranks.transport());
    check_all_collectives(part, 3);
  }
  CHECK(places == ranks.group().size());

  // Without rank 0.
  auto rest = ranks.split(for_each_place([](int rank) { return rank == 0 ? -1 : 0; }));
  REQUIRE(rest.size() == (ranks.rank(ranks.group().size() - 1) == 0 ? 0 : 1));
  for (pg::Communicator& part : rest) {
    CHECK(part.size() == n - 1);
    CHECK(part.rank() == std::max<std::size_t>(ranks.rank(), 1) - 1);
    CHECK(part.split(std::vector<int>(part.group().size())).at(0).size() == n - 1);
  }
  ranks.barrier();
  ranks.synchronize();
}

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
