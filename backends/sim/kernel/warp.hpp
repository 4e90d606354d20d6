// Decides which lanes of a warp take part in a warp operation.
#pragma once

#include <polygpu/sim/control_flow.hpp>
#include <polygpu/sim/warps.hpp>

#include <array>
#include <bit>
#include <cstdint>

namespace polygpu::sim {

constexpr LaneSet lane_bit(unsigned lane) { return LaneSet{1} << lane; }
constexpr unsigned first_lane(LaneSet lanes) { return static_cast<unsigned>(std::countr_zero(lanes)); }

template <class Visit>
void for_each_lane(LaneSet lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(first_lane(lanes));
}

/// Whom a lane waits for in a warp operation.
enum class Partners : std::uint8_t {
  named,     ///< All the live lanes of its mask.
  present,   ///< Those of its mask that come to the same place.
  lockstep,  ///< The same, at a volatile access, which also orders the accesses of the whole warp.
};

/// The state of one warp's lanes, once they are fibers. Its BlockRunner owns it, and asks for meetings to be
/// ended only when each lane has stopped somewhere.
class Warp {
 public:
  static constexpr unsigned max_lanes = 64;

  // A live lane that is not running is in exactly one of the other four sets.
  LaneSet live = 0;  ///< They have not returned.
  LaneSet ready = 0;
  LaneSet spinning = 0;  ///< They have given way in a loop, and are ready too.
  LaneSet meeting = 0;   ///< They are in a warp operation.
  LaneSet at_barrier = 0;

  /// Where each lane has stopped.
  std::array<PathLevel*, max_lanes> paths{};

  void begin(LaneSet lanes) noexcept {
    live = ready = lanes;
    spinning = meeting = at_barrier = 0;
    are_all_named_by_all_ = true;
  }

  void arrive(unsigned lane, Partners partners, LaneSet mask, std::uint64_t value, int source_lane,
              WarpResult& result) noexcept {
    meeting |= lane_bit(lane);
    if (partners != Partners::named || (live & ~mask) != 0) are_all_named_by_all_ = false;
    lanes_[lane].mask = mask;
    lanes_[lane].offered = value;
    lanes_[lane].source_lane = static_cast<unsigned>(source_lane);
    lanes_[lane].partners = partners;
    lanes_[lane].result = &result;
  }

  /// The lanes of the meeting that ends next, or none. A meeting of the lanes that are present is held up by
  /// those of `latecomers` that have not got past it.
  [[nodiscard]] LaneSet next_meeting(LaneSet latecomers) const noexcept;
  /// Hands these lanes their results, and makes them ready.
  void end_meeting(LaneSet lanes) noexcept;

  [[nodiscard]] LaneSet mask_of(unsigned lane) const noexcept { return lanes_[lane].mask; }
  [[nodiscard]] Partners partners_of(unsigned lane) const noexcept { return lanes_[lane].partners; }

 private:
  /// A lane's latest warp operation.
  struct Operation {
    LaneSet mask;
    std::uint64_t offered;
    unsigned source_lane;
    Partners partners;
    WarpResult* result;  ///< On the lane's stack.
  };

  /// The lanes that are in the same operation as this one.
  [[nodiscard]] LaneSet company_of(unsigned lane) const noexcept;

  std::array<Operation, max_lanes> lanes_{};
  bool are_all_named_by_all_ =
      true;  ///< The usual case: each lane that is in a meeting waits for the whole warp.
};

}  // namespace polygpu::sim
