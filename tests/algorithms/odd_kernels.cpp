#include "odd_kernels.hpp"

#include <polygpu/algorithms.hpp>
#include <polygpu/kernel.hpp>

#include "kernels.hpp"

namespace test::odd {
namespace {

using Bytes = pg::NdArray<std::uint8_t>;

struct AddTags {
  POLYGPU_DEVICE Tag operator()(Tag one, const Tag& other) const {
    for (std::size_t i = 0; i < sizeof(Tag); ++i) one.bytes[i] += other.bytes[i];
    return one;
  }
};

std::vector<std::size_t> first_on_host(const std::vector<pg::DeviceBuffer<std::size_t>>& counts) {
  std::vector<std::size_t> on_host(counts[0].size());
  pg::copy(counts[0].stream(), counts[0], on_host);
  return on_host;
}

__global__ void look_at_block(pg::DeviceSpan<BlockView> views) {
  const int thread = pg::block::thread();
  const auto combine = [](std::uint64_t left, std::uint64_t right) { return chain(left, right); };
  BlockView view{};
  view.inclusive = pg::block::inclusive_scan(link_of(thread), combine);
  view.exclusive = pg::block::exclusive_scan(link_of(thread), link_of(-1), combine);
  view.total = pg::block::reduce(link_of(thread), combine);
  view.exclusive_in_warp = pg::warp::exclusive_scan(link_of(thread), link_of(-1), combine);
  view.sum = pg::block::sum(thread);
  views[static_cast<std::size_t>(thread)] = view;
}

}  // namespace

void sort_tags(pg::NdArray<Tag>& tags) {
  pg::sort(tags,
           [] POLYGPU_DEVICE(const Tag& one, const Tag& other) { return one.bytes[0] < other.bytes[0]; });
}

void sort_descending(pg::NdArray<float>& keys, pg::NdArray<Tag>& values) {
  pg::sort_by_key(keys, values, std::greater<>());
}

Tag sum_of_tags(const pg::NdArray<Tag, 2>& tags) { return pg::reduce(tags, Tag{}, AddTags{}).value(); }

void scan_tags(pg::NdArray<Tag>& tags) { pg::inclusive_scan(tags, tags, AddTags{}); }

void shift_tags(const pg::NdArray<Tag, 2>& from, pg::NdArray<Tag, 2>& to) {
  pg::for_each_point(pg::around(from), pg::writing(to),
                     [] POLYGPU_DEVICE(const pg::Around<Tag, 2>& at, Tag& tag) { tag = at(1, 1); });
}

float reproducible_sum(const pg::DeviceBuffer<float>& values) {
  return pg::reproducible_sum(values.stream(), values).value();
}

double reproducible_sum(const pg::NdArray<double, 2>& values) { return pg::reproducible_sum(values).value(); }

std::pair<double, std::size_t> smallest(const pg::NdArray<double, 2>& values) {
  const auto [value, index] = pg::min_element(values).value();
  return {value, index};
}

void fill_normal(pg::NdArray<double, 2>& values, std::uint64_t seed, double mean, double deviation) {
  pg::fill_normal(values, seed, mean, deviation);
}

std::vector<std::size_t> even_histogram(const pg::NdArray<double, 2>& values, double low, double high,
                                        std::size_t bins) {
  return first_on_host(pg::histogram(values, pg::EvenBins(low, high, bins)));
}

void view_block(const pg::Stream& stream, pg::Extent block, pg::DeviceSpan<BlockView> views) {
  pg::launch(stream, {1, block}, look_at_block, views);
}

void merge_halves(pg::DeviceBuffer<std::uint32_t>& runs, pg::DeviceBuffer<std::uint32_t>& merged) {
  using Keys = pg::detail::Records<std::uint32_t, pg::detail::NoValue>;
  const std::size_t half = runs.size() / 2;
  pg::detail::merge_runs(runs.stream(), {half, runs.size() - half}, Keys{runs.data(), nullptr},
                         Keys{merged.data(), nullptr}, pg::detail::RadixOrder<false>{});
}

void number_bytes(Bytes& bytes) {
  pg::for_each_point(pg::point_index, pg::writing(bytes),
                     [] POLYGPU_DEVICE(const pg::Point<1>& point, std::uint8_t& byte) {
                       byte = static_cast<std::uint8_t>(point.index % 251);
                     });
}

std::uint64_t sum_of_bytes(const Bytes& bytes) { return pg::reduce(bytes, std::uint64_t{0}).value(); }

std::size_t index_of_largest(const Bytes& bytes) { return pg::max_element(bytes).value().index; }

std::vector<std::size_t> count_bytes(const Bytes& bytes) {
  return first_on_host(pg::histogram(bytes, pg::EvenBins(0, 256, 256)));
}

void scan_bytes(Bytes& bytes) { pg::inclusive_scan(bytes, bytes); }

void sort_bytes(Bytes& bytes) { pg::sort(bytes); }

Bytes nonzero_bytes(const Bytes& bytes) {
  return pg::copy_if(bytes, [] POLYGPU_DEVICE(std::uint8_t byte) { return byte != 0; });
}

}  // namespace test::odd
