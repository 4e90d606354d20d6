#include <polygpu/distribution.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime/device/device_state.hpp"

namespace polygpu {
namespace {

using detail::reject;
using RangesByPart = std::vector<std::vector<Range>>;

/// In indices, for "block-cyclic" without a size.
constexpr std::size_t default_block_size = 64;

RangesByPart split_evenly(std::size_t count, std::size_t parts) {
  RangesByPart ranges;
  for (std::size_t part = 0, begin = 0; part < parts; ++part) {
    const std::size_t size = count / parts + (part < count % parts ? 1 : 0);
    ranges.push_back({{begin, begin + size}});
    begin += size;
  }
  return ranges;
}

// Rounding the boundaries, not the sizes, keeps every share within one of its due and the total exact.
RangesByPart split_by_weight(std::size_t count, std::size_t parts, const std::vector<double>& weights) {
  if (weights.size() != parts) reject("there are ", weights.size(), " weights for ", parts, " devices");
  const long double total = std::accumulate(weights.begin(), weights.end(), 0.0L);
  const auto whole = static_cast<long double>(count);
  RangesByPart ranges;
  long double so_far = 0;
  std::size_t begin = 0;
  for (const double weight : weights) {
    so_far += weight;
    const long double boundary = std::round(whole * (so_far / total));
    const std::size_t end = boundary >= whole ? count : static_cast<std::size_t>(boundary);
    ranges.push_back({{begin, end}});
    begin = end;
  }
  return ranges;
}

void require_exact_cover(const RangesByPart& ranges, std::size_t count, std::size_t parts) {
  if (ranges.size() != parts)
    reject("the custom distribution made ", ranges.size(), " shares for ", parts, " devices");
  std::vector<Range> all;
  for (const auto& own : ranges) {
    for (const Range& range : own) {
      if (range.begin > range.end || range.end > count) {
        reject("the custom distribution's range from ", range.begin, " to ", range.end,
               " does not lie within 0 to ", count);
      }
      if (range.size() != 0) all.push_back(range);
    }
  }
  all.push_back({count, count});  // so that a gap at the end shows like any other
  std::ranges::sort(all, {}, &Range::begin);
  for (std::size_t covered = 0; const Range& range : all) {
    if (range.begin < covered) reject("the custom distribution gives index ", range.begin, " out twice");
    if (range.begin > covered) reject("the custom distribution gives index ", covered, " to no device");
    covered = range.end;
  }
}

/// min(a * b, limit), without overflow.
std::size_t product_up_to(std::size_t a, std::size_t b, std::size_t limit) {
  return a > limit / b ? limit : a * b;
}

}  // namespace

Distribution Distribution::block_cyclic(std::size_t block_size) {
  if (block_size == 0) reject("the block size of a distribution must be at least 1");
  Distribution made(Kind::block_cyclic);
  made.block_size_ = block_size;
  return made;
}

Distribution Distribution::weighted(std::vector<double> weights) {
  for (const double weight : weights) {
    if (!std::isfinite(weight) || weight < 0)
      reject("a weight must be finite and not negative, unlike ", weight);
  }
  if (std::ranges::none_of(weights, [](double weight) { return weight > 0; }))
    reject("at least one weight must be above 0");
  Distribution made(Kind::weighted);
  made.weights_ = std::move(weights);
  return made;
}

Distribution Distribution::custom(Splitter splitter) {
  if (!splitter) reject("a custom distribution needs a function");
  Distribution made(Kind::custom);
  made.splitter_ = std::move(splitter);
  return made;
}

Distribution Distribution::parse(std::string_view name) {
  if (name == "block") return block();
  if (name == "cyclic") return cyclic();
  if (name == "memory") return by_free_memory();
  if (name == "speed") return by_speed();
  if (const auto parts = text::split(name, ':'); parts[0] == "block-cyclic" && parts.size() <= 2) {
    if (parts.size() == 1) return block_cyclic(default_block_size);
    if (const auto size = text::to_number<std::size_t>(parts[1])) return block_cyclic(*size);
  }
  reject('\'', name,
         "' is not one of the distributions block, cyclic, block-cyclic, block-cyclic:SIZE, memory, speed");
}

Distribution Distribution::with_granule(std::size_t granule) const {
  if (granule == 0) reject("the granule of a distribution must be at least 1");
  Distribution coarser = *this;
  coarser.granule_ = granule;
  return coarser;
}

std::vector<Share> Distribution::split(std::size_t count, const DeviceGroup& group) const {
  if (kind_ != Kind::free_memory && kind_ != Kind::speed) return split(count, group.size());
  std::vector<double> weights;
  for (const Device device : group) {
    weights.push_back(kind_ == Kind::speed
                          ? measured_speed(device)
                          : static_cast<double>(detail::state_of(device).memory.available_bytes()));
  }
  if (std::ranges::max(weights) == 0) throw OutOfMemory("no device of the group has any free memory", {}, {});
  return weighted(std::move(weights)).with_granule(granule_).split(count, group.size());
}

std::vector<Share> Distribution::split(std::size_t count, std::size_t parts) const {
  if (parts == 0) reject("indices cannot be split into 0 parts");
  const std::size_t granules = divide_up(count, granule_);
  RangesByPart ranges;
  switch (kind_) {
    case Kind::block_cyclic: return split_cyclically(count, parts);
    case Kind::block: ranges = split_evenly(granules, parts); break;
    case Kind::weighted: ranges = split_by_weight(granules, parts, weights_); break;
    case Kind::custom:
      ranges = splitter_(granules, parts);
      require_exact_cover(ranges, granules, parts);
      break;
    case Kind::free_memory:
    case Kind::speed:
      reject("a distribution by memory or by speed needs a device group, not a number of parts");
  }
  std::vector<Share> shares(parts);
  for (std::size_t part = 0; part < parts; ++part) {
    for (const Range& range : ranges[part]) {
      shares[part].append(
          {product_up_to(range.begin, granule_, count), product_up_to(range.end, granule_, count)});
    }
  }
  return shares;
}

std::vector<Share> Distribution::split_cyclically(std::size_t count, std::size_t parts) const {
  std::vector<Share> shares(parts);
  if (count == 0) return shares;
  const std::size_t length = product_up_to(block_size_, granule_, count);
  const std::size_t blocks = count / length;
  for (std::size_t part = 0; part < std::min(parts, blocks); ++part) {
    const Range first_block{part * length, (part + 1) * length};
    const std::size_t stride = product_up_to(parts, length, count);
    shares[part].append(first_block, stride, divide_up(blocks - part, parts));
  }
  // What is left is less than a block, and goes to the part whose turn is next.
  shares[blocks % parts].append({blocks * length, count});
  return shares;
}

}  // namespace polygpu
