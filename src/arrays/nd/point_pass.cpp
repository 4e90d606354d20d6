#include <polygpu/detail/point_pass.hpp>

#include <algorithm>

#include "arrays/nd/box_moves.hpp"
#include "runtime/stream/stream_state.hpp"
#include "support/errors.hpp"

namespace polygpu::detail {

void PointPass::add(const NdCore& array, Use use) {
  for (const Operand& earlier : arrays_) {
    if (earlier.core != &array) continue;
    const bool is_written = earlier.use == Use::write || use == Use::write;
    if (is_written && earlier.use != Use::read && use != Use::read) {
      reject(name_,
             earlier.use == use
                 ? ": an array is written twice"
                 : ": an array that is read around a point cannot also be written; write to a second one");
    }
  }
  arrays_.push_back({&array, use});
  if (use == Use::read_around && std::ranges::count(stencilled_, &array) == 0) stencilled_.push_back(&array);
  const NdCore& first = first_array();
  if (array.decomposition == first.decomposition) return;
  first.team().require_same_queues(name_, array.team());
  const GridShape& shape = first.grid().shape();
  if (array.grid().shape().extents != shape.extents)
    reject(name_, ": one array is ", shape.describe_extents(), " but another is ",
           array.grid().shape().describe_extents());
  if (!array.grid().is_cut_like(first.grid()))
    reject(name_, ": the arrays are cut differently; make one like() the other, or redistribute it");
}

void PointPass::plan(const Coordinates& tile, Domain domain) {
  const Decomposition& decomposition = *first_array().decomposition;
  Team& team = *decomposition.team;
  PointWork work{.domain = domain, .tile = tile, .is_stencil = !stencilled_.empty()};
  reads_in_place_ = !work.is_stencil || team.is_direct();
  for (const NdCore* array : stencilled_) {
    for (std::size_t slot = 0; slot < max_axes && !reads_in_place_; ++slot)
      work.awaited_halos[slot] =
          std::max(work.awaited_halos[slot], static_cast<std::int64_t>(array->grid().shape().halos[slot]));
  }
  plan_ =
      &decomposition.point_plans.try_emplace(work, decomposition.grid, team.first_rank, team.places(), work)
           .first->second;
}

void PointPass::run(const std::function<void(const PointLaunch&)>& launch,
                    const std::function<void()>& finish) const {
  Team& team = first_array().team();
  const auto launch_those = [&](bool needs_halos) {
    const DeviceMemo memo;
    for (const PointLaunch& one : plan_->launches) {
      if (one.needs_halos == needs_halos) launch(one);
    }
  };
  if (!reads_in_place_) {
    team.overlap([&] { launch_those(false); },
                 [&](const std::vector<Stream>& streams) {
                   for (const NdCore* array : stencilled_)
                     move_boxes_in_messages(array->decomposition->halo_moves, *array, *array, streams);
                 });
    launch_those(true);
    return finish();
  }
  // Before, for the neighbours to have written their points. After, so that they do not overwrite them too
  // soon.
  const auto join = [&] {
    for (const NdCore* array : stencilled_) team.join(array->decomposition->neighbours);
  };
  const auto compute = [&] {
    for (const NdCore* array : stencilled_) team.reach(*array->decomposition->neighbours);
    launch_those(false);
    finish();
  };
  join();
  const std::uint64_t full_joins = team.full_joins();
  join_in_any_case(compute, [&] {
    if (team.full_joins() == full_joins) join();  // A reduction has seen to it otherwise.
  });
}

void PointPass::require_same_queue(std::size_t copies, std::size_t place, const Stream& of_copy) const {
  if (copies != streams().size() || !share_a_queue(of_copy, streams()[place]))
    reject(name_, ": a scalar was made for another stream or other devices than the arrays'");
}

}  // namespace polygpu::detail
