// What the algorithms of algorithm_kernels.hpp must give, by the standard library.
#pragma once

#include <polygpu/random.hpp>

#include <algorithm>
#include <functional>
#include <numeric>

#include "algorithm_kernels.hpp"

namespace test::model {

inline Word sum(const Words& words) { return std::accumulate(words.begin(), words.end(), Word{0}); }

inline std::uint64_t dot(const Words& one, const Words& other) {
  return std::inner_product(one.begin(), one.end(), other.begin(), std::uint64_t{0}, std::plus(),
                            std::multiplies<std::uint64_t>());
}

inline Found smallest(const Words& words) {
  const auto found = std::ranges::min_element(words);
  return {*found, found - words.begin()};
}

inline Found largest(const Words& words) {
  const auto found = std::ranges::max_element(words);
  return {*found, found - words.begin()};
}

inline Words inclusive_scan(Words words) {
  std::inclusive_scan(words.begin(), words.end(), words.begin());
  return words;
}

inline Words exclusive_scan(const Words& words, Word first) {
  Words scanned(words.size());
  std::exclusive_scan(words.begin(), words.end(), scanned.begin(), first, Compose{});
  return scanned;
}

inline Words sorted(Words words) {
  std::ranges::sort(words);
  return words;
}

/// Where each element of the sorted keys comes from.
inline std::vector<std::size_t> sorted_places(const Words& keys) {
  std::vector<std::size_t> places(keys.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::stable_sort(places, {}, [&](std::size_t place) { return keys[place]; });
  return places;
}

inline Words copy_if(Words words) {
  std::erase_if(words, std::not_fn(IsMultipleOfThree{}));
  return words;
}

inline Words partition(Words words) {
  std::ranges::stable_partition(words, IsMultipleOfThree{});
  return words;
}

inline Words unique(Words words) {
  words.erase(std::ranges::unique(words).begin(), words.end());
  return words;
}

/// The values of the result. Its keys are unique(keys).
inline Words reduce_by_key(const Words& keys, const Words& values) {
  Words totals;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (i == 0 || keys[i] != keys[i - 1]) {
      totals.push_back(values[i]);
    } else {
      totals.back() = Compose{}(totals.back(), values[i]);
    }
  }
  return totals;
}

inline std::vector<std::size_t> histogram(const Words& words, std::size_t bins, Word modulus) {
  std::vector<std::size_t> counts(bins);
  for (const Word word : words) {
    if (word % modulus < bins) ++counts[word % modulus];
  }
  return counts;
}

inline Words gather(const Words& words, Words indices) {
  for (Word& index : indices) index = words.at(index);
  return indices;
}

inline Words scatter(const Words& words, const Words& indices, Words output) {
  for (std::size_t i = 0; i < words.size(); ++i) output.at(indices[i]) = words[i];
  return output;
}

inline Words migrate(Words words, Word modulus) {
  std::ranges::stable_sort(words, {}, [&](Word word) { return word % modulus; });
  return words;
}

inline Words uniform(std::size_t size, std::uint64_t seed, Word low, Word high) {
  Words words(size);
  for (std::size_t i = 0; i < size; ++i) words[i] = pg::Random(seed, i).uniform(low, high);
  return words;
}

/// Each index below `size` once, in an order that the seed chooses.
inline Words permutation(std::size_t size, std::uint64_t seed) {
  const std::vector<std::size_t> places = sorted_places(uniform(size, seed, 0, UINT32_MAX));
  return {places.begin(), places.end()};
}

}  // namespace test::model
