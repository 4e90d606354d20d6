// The algorithms, with their scratch memory from the pool, against CUB with its own made beforehand.
#include <polygpu/algorithms.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "random_data.hpp"
#include "raw.hpp"
#include "raw_algorithms.hpp"
#include "row.hpp"

namespace bench {
namespace {

using raw::Key;
using Keys = std::vector<Key>;

constexpr std::size_t many_elements = std::size_t{1} << 28;
constexpr std::size_t few_elements = std::size_t{1} << 22;
constexpr std::size_t sorting_devices = 8;
constexpr Key key_limit = UINT32_MAX;

template <class T>
std::vector<T> downloaded(const pg::DeviceBuffer<T>& buffer) {
  std::vector<T> values(buffer.size());
  pg::copy(buffer.stream(), buffer, values);
  return values;
}

/// The output is right if it starts with what is expected.
template <class T>
Output output_like(pg::DeviceBuffer<T>& buffer, const std::vector<T>& expected) {
  return {[&] { pg::fill(buffer.stream(), buffer, T{7}); },
          [&] { return std::equal(expected.begin(), expected.end(), downloaded(buffer).begin()); }};
}

pg::DeviceBuffer<Key> random_keys(const pg::Stream& stream, std::size_t size) {
  pg::DeviceBuffer<Key> keys(stream, size);
  pg::fill_uniform(stream, keys, 1, 0, key_limit);
  return keys;
}

Measurement sum_of(const Setting& setting, std::size_t full_size, int rounds) {
  const pg::Stream stream(setting.group.primary());
  const pg::DeviceBuffer<float> values = random_floats(stream, setting.amount(full_size), 1);
  pg::PinnedBuffer<float> total(stream, 1);
  const Work baseline = raw::sum(values, total.data());
  const std::vector<float> on_host = to_host(values);
  const double expected = std::accumulate(on_host.begin(), on_host.end(), 0.0);
  // Far less than one element, so that a lost one would show.
  const double tolerance = 2e-6 * std::sqrt(static_cast<double>(values.size()));
  const Output output{[&] { total[0] = NAN; }, [&] { return std::abs(total[0] - expected) < tolerance; }};
  return measure({[&] { total[0] = pg::sum(stream, values).value(); }, output}, {baseline, output},
                 {.rounds = rounds});
}

Measurement large_sum(const Setting& setting) { return sum_of(setting, many_elements, 101); }
Measurement small_sum(const Setting& setting) { return sum_of(setting, few_elements, 1001); }

Measurement scan_keys(const Setting& setting) {
  const pg::Stream stream(setting.group.primary());
  const pg::DeviceBuffer<Key> keys = random_keys(stream, setting.amount(many_elements));
  pg::DeviceBuffer<Key> sums(stream, keys.size());
  const Work baseline = raw::inclusive_scan(keys, sums.data());
  Keys expected = downloaded(keys);
  std::partial_sum(expected.begin(), expected.end(), expected.begin());
  const auto ours = [&] {
    pg::inclusive_scan(stream, keys, sums);
    stream.synchronize();
  };
  return measure({ours, output_like(sums, expected)}, {baseline, output_like(sums, expected)},
                 {.rounds = 51});
}

Measurement select_keys(const Setting& setting) {
  const pg::Stream stream(setting.group.primary());
  const pg::DeviceBuffer<Key> keys = random_keys(stream, setting.amount(many_elements));
  pg::DeviceBuffer<Key> kept(stream, keys.size());
  pg::PinnedBuffer<std::size_t> count(stream, 1);
  const Work baseline = raw::select_odd(keys, kept.data(), count.data());
  Keys expected = downloaded(keys);
  std::erase_if(expected, [](Key key) { return key % 2 == 0; });
  const Output elements = output_like(kept, expected);
  const Output output{elements.spoil, [&] { return count[0] == expected.size() && elements.is_right(); }};
  const auto is_odd = [] POLYGPU_DEVICE(Key key) { return key % 2 != 0; };
  return measure({[&] { count[0] = pg::copy_if(stream, keys, kept, is_odd).value(); }, output},
                 {baseline, output}, {.rounds = 51});
}

Measurement count_in_bins(const Setting& setting) {
  const pg::Stream stream(setting.group.primary());
  pg::DeviceBuffer<float> values(stream, setting.amount(many_elements));
  pg::fill_uniform(stream, values, 1, -1, 1);  // These are multiples of 2^-23, so that their bins are exact.
  pg::DeviceBuffer<std::size_t> our_counts(stream, raw::histogram_bins);
  pg::DeviceBuffer<unsigned> their_counts(stream, raw::histogram_bins);
  const Work baseline = raw::histogram(values, their_counts.data());
  std::vector<std::size_t> expected(raw::histogram_bins);
  for (const double value : to_host(values))
    ++expected.at(static_cast<std::size_t>((value + 1) / 2 * raw::histogram_bins));
  const std::vector<unsigned> expected_narrow(expected.begin(), expected.end());
  const auto ours = [&] {
    pg::histogram(stream, values, our_counts, pg::EvenBins<float>(-1, 1, raw::histogram_bins));
    stream.synchronize();
  };
  return measure({ours, output_like(our_counts, expected)},
                 {baseline, output_like(their_counts, expected_narrow)}, {.rounds = 51});
}

/// It does not depend on the keys' order. A sort on the host would take far longer than the row.
std::uint64_t fingerprint(const Keys& keys) {
  constexpr std::uint64_t odd_multiplier = 0x9e3779b97f4a7c15U;
  std::uint64_t sum = 0;
  for (const Key key : keys) sum += (key * odd_multiplier) ^ (key * odd_multiplier >> 29);
  return sum;
}

/// A sort in place, whose input is drawn again before each run.
Side sorting(const Work& run, const Work& draw_keys, const std::function<Keys()>& read_keys) {
  draw_keys();
  const auto is_right = [=, expected = fingerprint(read_keys())] {
    const Keys keys = read_keys();
    return std::ranges::is_sorted(keys) && fingerprint(keys) == expected;
  };
  return {run, {draw_keys, is_right}, draw_keys};
}

Side sorting(const Work& run, pg::DeviceBuffer<Key>& keys) {
  const auto draw_keys = [&] {
    pg::fill_uniform(keys.stream(), keys, 1, 0, key_limit);
    keys.stream().synchronize();
  };
  return sorting(run, draw_keys, [&] { return downloaded(keys); });
}

Measurement sort_keys(const Setting& setting) {
  const pg::Stream stream(setting.group.primary());
  pg::DeviceBuffer<Key> keys(stream, setting.amount(many_elements));
  const Side baseline = sorting(raw::sort(keys), keys);
  const auto ours = [&] {
    pg::sort(stream, keys);
    stream.synchronize();
  };
  return measure(sorting(ours, keys), baseline);
}

Measurement sort_on_several(const Setting& setting) {
  const pg::DeviceGroup group = setting.first(sorting_devices);
  pg::DeviceBuffer<Key> keys(raw::stream_of_whole_gpu(group.primary()), setting.amount(many_elements));
  const Side baseline = sorting(raw::sort(keys), keys);
  pg::NdArray<Key> array(group, pg::NdShape(keys.size()));
  const auto draw_keys = [&] {
    pg::fill_uniform(array, 1, 0, key_limit);
    array.synchronize();
  };
  const auto read_keys = [&] {
    Keys all(array.size());
    array.gather(all);
    return all;
  };
  const auto ours = [&] {
    pg::sort(array);
    array.synchronize();
  };
  return measure(sorting(ours, draw_keys, read_keys), baseline);
}

}  // namespace

std::vector<Row> algorithm_rows() {
  return {{"sum", 0.97, large_sum},
          {"sum_small", 0.9, small_sum},
          {"scan", 0.97, scan_keys},
          {"sort", 0.97, sort_keys},
          {"select", 0.97, select_keys},
          {"histogram", 0.97, count_in_bins},
          {"sort_8", 0.5, sort_on_several, sorting_devices}};
}

}  // namespace bench
