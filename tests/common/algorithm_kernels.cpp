#include "algorithm_kernels.hpp"

#include <polygpu/algorithms.hpp>

namespace test {
namespace {

struct WideProduct {
  POLYGPU_DEVICE std::uint64_t operator()(Word one, Word other) const { return std::uint64_t{one} * other; }
};

struct Remainder {
  POLYGPU_DEVICE Word operator()(Word word) const { return word % modulus; }

  Word modulus;
};

Found as_pair(const pg::Pending<pg::Extremum<Word>>& pending) {
  const auto [value, index] = pending.value();
  return {value, index};
}

}  // namespace

pg::Pending<Word> OnSpans::sum(In input) const { return pg::sum(stream, input); }

pg::Pending<std::uint64_t> OnSpans::dot(In one, In other) const {
  return pg::transform_reduce(stream, std::uint64_t{0}, std::plus<>(), WideProduct{}, one, other);
}

Found OnSpans::smallest(In input) const { return as_pair(pg::min_element(stream, input)); }

Found OnSpans::largest(In input) const { return as_pair(pg::max_element(stream, input)); }

void OnSpans::inclusive_scan(In input, Out output) const { pg::inclusive_scan(stream, input, output); }

void OnSpans::exclusive_scan(In input, Out output, Word first) const {
  pg::exclusive_scan(stream, input, output, first, Compose{});
}

void OnSpans::sort(Out keys) const { pg::sort(stream, keys); }

void OnSpans::sort_by_key(Out keys, pg::DeviceSpan<std::size_t> values) const {
  pg::sort_by_key(stream, keys, values);
}

pg::Pending<std::size_t> OnSpans::copy_if(In input, Out output) const {
  return pg::copy_if(stream, input, output, IsMultipleOfThree{});
}

pg::Pending<std::size_t> OnSpans::partition(Out elements) const {
  return pg::partition(stream, elements, IsMultipleOfThree{});
}

pg::Pending<std::size_t> OnSpans::unique(In input, Out output) const {
  return pg::unique(stream, input, output);
}

pg::Pending<std::size_t> OnSpans::reduce_by_key(In keys, In values, Out output_keys,
                                                Out output_values) const {
  return pg::reduce_by_key(stream, keys, values, output_keys, output_values, Compose{});
}

void OnSpans::histogram(In input, pg::DeviceSpan<std::size_t> counts, Word modulus) const {
  pg::histogram(stream, input, counts, Remainder{modulus});
}

pg::Pending<std::size_t> OnSpans::gather(In input, In indices, Out output) const {
  return pg::gather(stream, input, indices, output);
}

pg::Pending<std::size_t> OnSpans::scatter(In input, In indices, Out output) const {
  return pg::scatter(stream, input, indices, output);
}

void OnSpans::fill_uniform(Out output, std::uint64_t seed, Word low, Word high) const {
  pg::fill_uniform(stream, output, seed, low, high);
}

template <class Array, class Places>
pg::Pending<Word> OnArrays<Array, Places>::sum(const Array& input) {
  return pg::sum(input);
}

template <class Array, class Places>
pg::Pending<std::uint64_t> OnArrays<Array, Places>::dot(const Array& one, const Array& other) {
  return pg::transform_reduce(std::uint64_t{0}, std::plus<>(), WideProduct{}, one, other);
}

template <class Array, class Places>
Found OnArrays<Array, Places>::smallest(const Array& input) {
  return as_pair(pg::min_element(input));
}

template <class Array, class Places>
Found OnArrays<Array, Places>::largest(const Array& input) {
  return as_pair(pg::max_element(input));
}

template <class Array, class Places>
void OnArrays<Array, Places>::inclusive_scan(const Array& input, Array& output) {
  pg::inclusive_scan(input, output);
}

template <class Array, class Places>
void OnArrays<Array, Places>::exclusive_scan(const Array& input, Array& output, Word first) {
  pg::exclusive_scan(input, output, first, Compose{});
}

template <class Array, class Places>
void OnArrays<Array, Places>::sort(Array& keys) {
  pg::sort(keys);
}

template <class Array, class Places>
void OnArrays<Array, Places>::sort_by_key(Array& keys, Places& values) {
  pg::sort_by_key(keys, values);
}

template <class Array, class Places>
Array OnArrays<Array, Places>::copy_if(const Array& input) {
  return pg::copy_if(input, IsMultipleOfThree{});
}

template <class Array, class Places>
std::size_t OnArrays<Array, Places>::partition(Array& elements) {
  return pg::partition(elements, IsMultipleOfThree{});
}

template <class Array, class Places>
Array OnArrays<Array, Places>::unique(const Array& input) {
  return pg::unique(input);
}

template <class Array, class Places>
std::pair<Array, Array> OnArrays<Array, Places>::reduce_by_key(const Array& keys, const Array& values) {
  return pg::reduce_by_key(keys, values, Compose{});
}

template <class Array, class Places>
std::vector<pg::DeviceBuffer<std::size_t>> OnArrays<Array, Places>::histogram(const Array& input,
                                                                              std::size_t bins,
                                                                              Word modulus) {
  return pg::histogram(input, bins, Remainder{modulus});
}

template <class Array, class Places>
void OnArrays<Array, Places>::gather(const Array& input, const Array& indices, Array& output) {
  pg::gather(input, indices, output);
}

template <class Array, class Places>
void OnArrays<Array, Places>::scatter(const Array& input, const Array& indices, Array& output) {
  pg::scatter(input, indices, output);
}

template <class Array, class Places>
Array OnArrays<Array, Places>::migrate(const Array& input, Word modulus) {
  return pg::migrate(input, Remainder{modulus});
}

template <class Array, class Places>
void OnArrays<Array, Places>::fill_uniform(Array& output, std::uint64_t seed, Word low, Word high) {
  pg::fill_uniform(output, seed, low, high);
}

template struct OnArrays<pg::DistributedArray<Word>, pg::DistributedArray<std::size_t>>;
template struct OnArrays<pg::NdArray<Word>, pg::NdArray<std::size_t>>;

}  // namespace test
