#include <polygpu/share.hpp>

#include <algorithm>

#include "runtime/device/operation.hpp"

namespace polygpu {

void Share::append(Range first, std::size_t stride, std::size_t count) {
  if (first.size() == 0 || count == 0) return;
  if (stride == first.size()) return append({first.begin, first.begin + stride * count});
  runs_.push_back({size_, first.begin, first.size(), stride, count});
  size_ += first.size() * count;
}

Range Share::rest_of_range(std::size_t place) const {
  const Run& run = *std::prev(std::ranges::upper_bound(runs_, place, {}, &Run::place));
  const std::size_t begin = run.begin + (place - run.place) / run.length * run.stride;
  return {begin + (place - run.place) % run.length, begin + run.length};
}

std::size_t Share::operator[](std::size_t place) const {
  if (place >= size_) detail::reject("a share of ", size_, " indices has no place ", place);
  return rest_of_range(place).begin;
}

std::vector<Range> Share::ranges(Range places) const {
  if (places.begin > places.end || places.end > size_) {
    detail::reject("a share of ", size_, " indices has no places ", places.begin, " to ", places.end);
  }
  std::vector<Range> found;
  for (std::size_t place = places.begin; place < places.end;) {
    Range next = rest_of_range(place);
    next.end = next.begin + std::min(next.size(), places.end - place);
    place += next.size();
    if (!found.empty() && found.back().end == next.begin) {
      found.back().end = next.end;
    } else {
      found.push_back(next);
    }
  }
  return found;
}

}  // namespace polygpu
