#include "sim/kernel/warp.hpp"

#include <compare>
#include <optional>
#include <tuple>

namespace polygpu::sim {
namespace {

bool is_same_path(const PathLevel* one, const PathLevel* other) {
  for (; one != nullptr && other != nullptr; one = one->outer(), other = other->outer()) {
    if (one->progress() != other->progress()) return false;
  }
  return one == other;
}

int depth_of(const PathLevel* path) {
  int depth = 0;
  for (; path != nullptr; path = path->outer()) ++depth;
  return depth;
}

/// The outermost level at which they differ decides. Where one path is the start of the other, the longer is
/// still in a call that the shorter has skipped.
bool is_earlier(const PathLevel* one, const PathLevel* other) {
  int extra_depth = depth_of(one) - depth_of(other);
  bool is_before = extra_depth > 0;
  for (; extra_depth > 0; --extra_depth) one = one->outer();
  for (; extra_depth < 0; ++extra_depth) other = other->outer();
  const auto key = [](PathLevel::Progress at) { return std::tuple(at.round, at.statement, at.levels_left); };
  for (; one != nullptr; one = one->outer(), other = other->outer()) {
    if (one->progress() != other->progress()) is_before = key(one->progress()) < key(other->progress());
  }
  return is_before;
}

}  // namespace

LaneSet Warp::company_of(unsigned lane) const noexcept {
  const Operation& own = lanes_[lane];
  const LaneSet named = own.mask & live;
  LaneSet company = 0;
  for_each_lane(meeting & named, [&](unsigned other) {
    const bool is_same = (lanes_[other].mask & live) == named && lanes_[other].partners == own.partners &&
                         (own.partners == Partners::named || is_same_path(paths[lane], paths[other]));
    company |= LaneSet{is_same} << other;
  });
  return company;
}

LaneSet Warp::next_meeting(LaneSet latecomers) const noexcept {
  if (meeting == live && are_all_named_by_all_) return live;
  std::optional<unsigned> earliest;
  for (LaneSet left = meeting; left != 0;) {
    const unsigned lane = first_lane(left);
    const LaneSet company = company_of(lane);
    if (company == (lanes_[lane].mask & live)) return company;
    left &= ~company;
    if (lanes_[lane].partners == Partners::named) continue;
    if (!earliest || is_earlier(paths[lane], paths[*earliest])) earliest = lane;
  }
  // The earliest lanes go first, so that they catch up with the others. Nobody else can come to their place.
  if (!earliest) return 0;
  bool is_held_up = false;
  for_each_lane(latecomers, [&](unsigned lane) {
    is_held_up = is_held_up || !is_earlier(paths[*earliest], paths[lane]);
  });
  return is_held_up ? 0 : company_of(*earliest);
}

void Warp::end_meeting(LaneSet lanes) noexcept {
  LaneSet nonzero = 0;
  for_each_lane(lanes, [&](unsigned lane) { nonzero |= LaneSet{lanes_[lane].offered != 0} << lane; });
  for_each_lane(lanes, [&](unsigned lane) {
    const unsigned source = lanes_[lane].source_lane;
    const bool took_part = source < max_lanes && (lanes & lane_bit(source)) != 0;
    *lanes_[lane].result = {took_part ? lanes_[source].offered : 0, nonzero, lanes};
  });
  meeting &= ~lanes;
  if (meeting == 0) are_all_named_by_all_ = true;
  ready |= lanes;
}

}  // namespace polygpu::sim
