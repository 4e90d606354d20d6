#include <polygpu/algorithms/detail/run_primitive.hpp>

#include "algorithm_model.hpp"
#include "support.hpp"

namespace {

using test::Word, test::Words;
namespace model = test::model;

/// The spans start `offset` elements into their buffers, and so need not be aligned.
void check_span_algorithms(std::size_t size, std::size_t offset, Word distinct) {
  INFO(size << " elements from " << offset << ", " << distinct << " distinct");
  const test::OnSpans on{pg::Stream(test::last_device())};
  std::vector<pg::DeviceBuffer<Word>> buffers;
  const auto span_of = [&](const Words& words) {
    const auto span = buffers.emplace_back(on.stream, offset + size).subspan(offset, size);
    pg::copy(on.stream, words, span);
    return span;
  };
  const auto starts_with = [&](pg::DeviceSpan<Word> span, const Words& expected) {
    return test::download(on.stream, span.subspan(0, expected.size())) == expected;
  };
  const Words host_keys = model::uniform(size, 1, 0, distinct);
  const Words host_values = model::uniform(size, 2, 0, UINT32_MAX);
  const auto keys = span_of(host_keys);
  const auto values = span_of(Words(size));
  const auto output = span_of(Words(size));
  const auto second_output = span_of(Words(size));
  on.fill_uniform(values, 2, 0, UINT32_MAX);
  CHECK(starts_with(values, host_values));

  CHECK(on.sum(values).value() == model::sum(host_values));
  CHECK(on.dot(keys, values).value() == model::dot(host_keys, host_values));
  if (size != 0) {
    CHECK(on.smallest(keys) == model::smallest(host_keys));
    CHECK(on.largest(keys) == model::largest(host_keys));
  }
  for (const Word bins : {1, 100, 9000}) {
    pg::DeviceBuffer<std::size_t> counts(on.stream, bins);
    on.histogram(values, counts, bins + 2);
    CHECK(test::same(test::download(on.stream, counts), model::histogram(host_values, bins, bins + 2)));
  }
  on.inclusive_scan(values, output);
  CHECK(starts_with(output, model::inclusive_scan(host_values)));
  on.exclusive_scan(output, output, 9);
  CHECK(starts_with(output, model::exclusive_scan(model::inclusive_scan(host_values), 9)));

  CHECK(on.copy_if(values, output).value() == model::copy_if(host_values).size());
  CHECK(starts_with(output, model::copy_if(host_values)));
  CHECK(on.unique(keys, output).value() == model::unique(host_keys).size());
  CHECK(starts_with(output, model::unique(host_keys)));
  CHECK(on.reduce_by_key(keys, values, second_output, output).value() == model::unique(host_keys).size());
  CHECK(starts_with(second_output, model::unique(host_keys)));
  CHECK(starts_with(output, model::reduce_by_key(host_keys, host_values)));

  const Words order = model::permutation(size, 3);
  CHECK(on.gather(values, span_of(order), output).value() == 0);
  CHECK(starts_with(output, model::gather(host_values, order)));
  CHECK(on.scatter(values, span_of(order), output).value() == 0);
  CHECK(starts_with(output, model::scatter(host_values, order, Words(size))));

  CHECK(on.partition(values).value() == model::copy_if(host_values).size());
  CHECK(starts_with(values, model::partition(host_values)));
  on.sort(values);
  CHECK(starts_with(values, model::sorted(host_values)));
  auto places = test::upload(on.stream, model::sorted_places(Words(size)));
  on.sort_by_key(keys, places);
  CHECK(starts_with(keys, model::sorted(host_keys)));
  CHECK(test::same(test::download(on.stream, places), model::sorted_places(host_keys)));
}

}  // namespace

TEST_CASE("the algorithms on spans agree with the standard library's", "[algorithms][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  for (const std::size_t size : {0, 1, 2, 1023, 4096, 20'011})
    check_span_algorithms(size, size % 3, size % 2 == 0 ? 3 : 1000);
}

TEST_CASE("the algorithms join the pieces of a long span", "[algorithms][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  for (const auto& [piece, size] : {std::pair(1, 6), {2, 7}, {100, 701}, {4000, 12'000}}) {
    pg::detail::limit_pieces_for_testing(static_cast<std::size_t>(piece));
    for (const Word distinct : {1, 2}) check_span_algorithms(static_cast<std::size_t>(size), 0, distinct);
  }
  pg::detail::limit_pieces_for_testing(SIZE_MAX);
}

TEST_CASE("results stay on the device with no wait on the host, and in a graph", "[algorithms][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const test::OnSpans on{pg::Stream(test::first_device())};
  pg::DeviceBuffer<Word> words(on.stream, 3000);
  pg::DeviceBuffer<Word> kept(on.stream, words.size());
  pg::DeviceScalar<std::size_t> count(on.stream);
  const auto queue_all = [&] {
    on.sort(words);
    on.unique(words, kept).into(count);
    on.sum(words).into(kept.subspan(0, 1));
  };
  const auto check_after = [&](std::uint64_t seed, const std::function<void()>& queue) {
    on.fill_uniform(words, seed, 0, 2000);
    queue();
    const Words expected = model::sorted(model::uniform(words.size(), seed, 0, 2000));
    CHECK(count.value() == model::unique(expected).size());
    CHECK(test::download(on.stream, kept.subspan(0, 1))[0] == model::sum(expected));
  };
  check_after(1, queue_all);  // This also loads the kernels, which may wait.
  check_after(2, [&] {
    const test::Gate gate(on.stream);
    queue_all();
    CHECK(!on.stream.is_idle());
  });
  const pg::Graph graph = pg::Graph::capture(on.stream, queue_all);
  for (const std::uint64_t seed : {3, 4}) check_after(seed, [&] { graph.launch(on.stream); });
}

TEST_CASE("the algorithms refuse spans that do not fit, and count bad indices", "[algorithms][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const test::OnSpans on{pg::Stream(test::first_device())};
  auto words = test::upload(on.stream, Words{0, 9, 1, 4});
  auto other = test::upload(on.stream, Words{5, 5, 5, 5});
  const auto front = words.subspan(0, 3);
  CHECK_FAILS(invalid_argument, "there are 4 elements in the first input but 3 in the other input",
              on.dot(words, front));
  CHECK_FAILS(invalid_argument, "the input is empty", on.smallest(words.subspan(0, 0)));
  CHECK_FAILS(invalid_argument, "the input and the output partly overlap",
              on.inclusive_scan(front, words.subspan(1, 3)));
  CHECK_FAILS(invalid_argument, "the output has room for 3 elements, but all 4 of the input may be kept",
              on.copy_if(other, front));
  CHECK_FAILS(invalid_argument, "the input and the output overlap", on.unique(words, words));
  CHECK_FAILS(invalid_argument, "the low one below the high one", on.fill_uniform(words, 1, 4, 4));
  CHECK_FAILS(invalid_argument, "must have one element, not 3", on.sum(other).into(front));
  pg::DeviceScalar<Word> elsewhere{pg::Stream(test::first_device())};
  CHECK_FAILS(invalid_argument, "the scalar was made for another stream", on.sum(other).into(elsewhere));
  CHECK_FAILS(invalid_argument, "a scalar on 1 devices has no place 1", elsewhere.on(1));

  CHECK(on.gather(words, words, other).value() == 2);
  CHECK(test::download(on.stream, other) == Words{0, 5, 9, 5});
}
