// NdArrays: stencils, halos, redistribution and recorded steps.
#include <polygpu/recording.hpp>

#include "algorithm_model.hpp"
#include "operations/common.hpp"
#include "point_kernels.hpp"

namespace random_programs {
namespace {

/// Makes fields of its own, takes some steps with no wait on the host, and reads the result back.
template <int N>
struct StepFields {
  enum class Way : std::uint8_t { in_place, by_halos, recorded };

  static StepFields choose(Choices& choices) {
    Dice& dice = choices.dice;
    std::array<std::size_t, N> extents{};
    std::array<pg::Boundary, N> boundaries{};
    for (std::size_t axis = 0; axis < N; ++axis) {
      extents[axis] = dice.between(2, axis + 1 == N ? 40 : 12 / N + 1);
      boundaries[axis] = static_cast<pg::Boundary>(dice.below(4));
    }
    const auto axis = [&] { return static_cast<int>(dice.below(N)); };
    return {choices.group(),    pg::NdShape<N>(extents).with_halo(1).with_boundaries(boundaries),
            {axis(), axis()},   static_cast<Way>(dice.below(3)),
            dice.between(1, 3), choices.salt()};
  }

  [[nodiscard]] std::string text() const {
    constexpr std::array ways{"in place", "by halos", "recorded"};
    std::string line = concat(steps, " steps ", ways.at(static_cast<std::size_t>(way)), " on ",
                              to_text(devices), ", cut along ", cuts[0], " and ", cuts[1], ", of a field of");
    for (int axis = 0; axis < N; ++axis)
      line += concat(' ', shape.extent(axis), " (boundary ", static_cast<int>(shape.boundary(axis)), ')');
    return line;
  }

  void run(Executor& executor) const {
    using On = test::OnPoints<N>;
    // A recording refuses other threads' calls on arrays while it is made.
    if (way == Way::recorded && !executor.is_alone) executor.skip();
    executor.use_arrays();
    const pg::DeviceGroup group = executor.group(devices);
    Values expected = pattern(salt, shape.size());
    test::Field<N> start(group, shape);
    start.scatter(expected);
    test::Field<N> now = start.redistribute(shape.cut_along({cuts[0], cuts[1]}));
    auto next = test::Field<N>::like(now);
    On::mark_boundary(now);
    On::mark_boundary(next);
    const auto step = [&] {
      if (way == Way::by_halos) return On::weigh_halos(now, next);
      On::weigh_surroundings(now, next);
    };
    if (way == Way::recorded)
      pg::Recording(group, step, {.swaps = {{now, next}}, .steps_per_graph = 2}).replay(steps);
    for (std::size_t done = 0; done < steps; ++done) {
      expected = On::weighed(shape, expected);
      if (way == Way::recorded) continue;
      step();
      std::swap(now, next);
    }
    Values found(expected.size());
    now.gather(found);
    executor.expect(text(), found, expected);
  }

  Devices devices;
  pg::NdShape<N> shape;
  std::array<int, 2> cuts;
  Way way;
  std::size_t steps;
  Value salt;
};

}  // namespace

Family field_family() {
  return {20,
          {kind<StepFields<1>>(1), kind<StepFields<2>>(2), kind<StepFields<3>>(1), kind<StepFields<4>>(1)}};
}

}  // namespace random_programs
