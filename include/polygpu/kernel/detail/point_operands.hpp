// The operands of for_each_point() on the host. Each joins a PointPass, and gives every launch its view.
#pragma once

#include <polygpu/kernel/detail/point_kernel.hpp>
#include <polygpu/nd_array.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

namespace polygpu::detail {

// NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): an operand is only ever used by its own type

/// What an operand is and does unless it says otherwise.
struct PointOperand {
  static constexpr int dimensions = 0;  ///< 0 for what is no array.
  static constexpr std::size_t bytes_per_point = 0;
  static constexpr auto width = static_cast<std::size_t>(Grid::max_pack_width);
  static constexpr bool is_stencil = false;
  static constexpr bool is_reduction = false;

  void join(PointPass& /*pass*/) const {}
  void prepare(const PointPass& /*pass*/) const {}
  void finish(const PointPass& /*pass*/) const {}
};

template <int N>
LocalPoint<N> local_point(const Coordinates& slots) {
  LocalPoint<N> point{};
  for (int axis = 0; axis < N; ++axis)
    point.at[axis] = static_cast<Coordinate<N>>(slots[max_axes - N + axis]);
  return point;
}

template <int N>
Strides<N> strides_of(const Placement& placement) {
  Strides<N> strides{};
  std::copy(placement.strides.end() - N, placement.strides.end(), strides.of);
  return strides;
}

template <class T, int N, Use use>
struct ArrayOperand : PointOperand {
  static constexpr int dimensions = N;
  static constexpr std::size_t bytes_per_point = sizeof(T);
  static constexpr std::size_t width = std::min(pack_width<T>, PointOperand::width);

  explicit ArrayOperand(const NdArray<T, N>& array) : core(*Access::state(array)) {}

  void join(PointPass& pass) const { pass.add(core, use); }
  [[nodiscard]] T* origin_in(std::byte* memory) const {
    return reinterpret_cast<T*>(memory) + core.grid().placement().offset;
  }

  const NdCore& core;
};

template <class T, int N, bool is_read, bool is_written>
struct PointsOperand : ArrayOperand<T, N, is_written ? Use::write : Use::read> {
  using PointsOperand::ArrayOperand::ArrayOperand;

  template <int>
  [[nodiscard]] PointsView<T, N, is_read, is_written> view(const PointPass& /*pass*/,
                                                           const PointLaunch& launch) const {
    return {this->origin_in(this->core.use(launch.place)), strides_of<N>(this->core.grid().placement())};
  }
};

template <class T, int N>
struct AroundOperand : ArrayOperand<T, N, Use::read_around> {
  using AroundOperand::ArrayOperand::ArrayOperand;
  static constexpr bool is_stencil = true;

  template <int>
  [[nodiscard]] AroundView<T, N> view(const PointPass& pass, const PointLaunch& launch) const {
    const NdCore& array = this->core;
    // After a halo exchange all lies in the shard's own memory, which is what empty surroundings say.
    static constexpr Surroundings own_halo{};
    const Surroundings& around =
        pass.reads_in_place() ? array.decomposition->surroundings[launch.place] : own_halo;
    ShardAndNeighbours<T, N> field{};
    field.strides = strides_of<N>(array.grid().placement());
    std::fill_n(field.origins, directions_in(N), this->origin_in(array.use(launch.place)));
    for (std::size_t direction = 0; pass.reads_in_place() && direction < directions_in(N); ++direction) {
      const std::size_t rank = around.ranks[Surroundings::centre - directions_in(N) / 2 + direction];
      if (rank != launch.place) field.origins[direction] = this->origin_in(array.memory_at(rank));
    }
    const auto narrow = [](auto number) { return static_cast<Coordinate<N>>(number); };
    const Coordinates extents = array.box(launch.place).extents();
    for (std::size_t axis = 0, slot = max_axes - N; axis < N; ++axis, ++slot) {
      field.extents[axis] = narrow(extents[slot]);
      field.halos[axis] = narrow(array.grid().shape().halos[slot]);
      field.before[axis] = {narrow(around.before[slot].shift), narrow(around.before[slot].scale)};
      field.after[axis] = {narrow(around.after[slot].shift), narrow(around.after[slot].scale)};
    }
    return {field};
  }
};

struct IndexOperand : PointOperand {
  template <int N>
  [[nodiscard]] IndexView<N> view(const PointPass& pass, const PointLaunch& launch) const {
    const NdCore& array = pass.first_array();
    const Coordinates& first = array.box(launch.place).begin;
    const Placement in_whole = Placement::dense(array.grid().whole().end).at(first);
    IndexView<N> made{{{}, static_cast<std::size_t>(in_whole.offset)}, strides_of<N>(in_whole)};
    std::copy(first.end() - N, first.end(), made.first.coordinates);
    return made;
  }
};

template <class T>
void require_same_queues(const PointPass& pass, const DeviceScalar<T>& scalar) {
  const std::vector<DeviceBuffer<T>>& copies = Access::state(scalar);
  for (std::size_t place = 0; place < copies.size(); ++place)
    pass.require_same_queue(copies.size(), place, copies[place].stream());
}

template <class T>
struct ScalarOperand : PointOperand {
  explicit ScalarOperand(const DeviceScalar<T>& its_scalar) : scalar(its_scalar) {}

  void prepare(const PointPass& pass) const { require_same_queues(pass, scalar); }
  template <int>
  [[nodiscard]] ScalarView<T> view(const PointPass& pass, const PointLaunch& launch) const {
    return {scalar.on(launch.place).used_on({pass.streams()[launch.place], {}}).data()};
  }

  const DeviceScalar<T>& scalar;
};

/// A reduction, whose result goes into a scalar if it has one, and is otherwise left pending.
template <class Partial, class Combine>
struct ReductionOperand : PointOperand {
  using Result = ResultOf<Partial>;
  static constexpr bool is_reduction = true;

  ReductionOperand(DeviceScalar<Result>* its_target, const Partial& its_identity, const Combine& its_combine)
      : target(its_target), identity(its_identity), combine(its_combine) {}

  void prepare(const PointPass& pass) {
    if (target != nullptr) require_same_queues(pass, *target);
    partials.clear();
    for (const Stream& stream : pass.streams())
      partials.emplace_back(StreamAt(stream, {}), pass.blocks_at(partials.size()) * sizeof(Partial));
  }
  template <int>
  [[nodiscard]] ReductionView<Partial, Combine> view(const PointPass& /*pass*/, const PointLaunch& launch) {
    return {
        reinterpret_cast<Partial*>(partials[launch.place].data()) + launch.first_block, identity, {combine}};
  }
  void finish(const PointPass& pass) {
    Pending<Result> made(make_partials(pass.first_array().decomposition->team, std::move(partials),
                                       fold_of(identity, combine)));
    if (target != nullptr) return made.into(*target, {});
    result = std::move(made);
  }

  DeviceScalar<Result>* target;
  Partial identity;
  Combine combine;
  std::vector<DeviceBuffer<std::byte>> partials;
  std::optional<Pending<Result>> result;
};

// NOLINTEND(bugprone-derived-method-shadowing-base-method)

template <class T, int N>
PointsOperand<T, N, true, false> as_operand(const NdArray<T, N>& array) {
  return PointsOperand<T, N, true, false>(array);
}
template <class T>
ScalarOperand<T> as_operand(const DeviceScalar<T>& scalar) {
  return ScalarOperand<T>(scalar);
}
template <class Operand>
  requires std::derived_from<std::remove_cvref_t<Operand>, PointOperand>
Operand& as_operand(Operand& operand) {
  return operand;  // NOLINT(bugprone-return-const-ref-from-parameter): it lives through the call that has it
}

/// The tile for these operands, as long as registers can hold it. A stencil's points share loads, most of all
/// across planes, since a block's cache already serves the rows. A reduction's points share the cost of their
/// block's partial result.
template <int N, class... Operands>
auto choose_tile() {
  constexpr bool is_stencil = (Operands::is_stencil || ...);
  constexpr bool is_reduction = (Operands::is_reduction || ...);
  constexpr auto width = static_cast<int>(std::min({Operands::width...}));
  constexpr std::size_t bytes_per_point = (Operands::bytes_per_point + ...);
  constexpr std::size_t max_bytes_per_point = 32;
  constexpr std::size_t max_bytes_in_largest_tile = 256;
  if constexpr (N == 1 || bytes_per_point > max_bytes_per_point) {
    return Tile<N, 1, 1, width>{};
  } else if constexpr (is_stencil && N >= 3) {
    using Largest = Tile<N, 4, 2, width>;
    constexpr bool fits = Largest::size * bytes_per_point <= max_bytes_in_largest_tile;
    return std::conditional_t<is_reduction && fits, Largest, Tile<N, 4, 1, width>>{};
  } else {
    return Tile<N, 1, (is_reduction ? 4 : 2), width>{};
  }
}

template <class WholeTile, int N, class Function, class... Views>
void launch_points(const PointPass& pass, const PointLaunch& one, Function function, Views... views) {
  constexpr std::size_t max_argument_bytes = 4096;
  static_assert(sizeof(Frame<N>) + sizeof(Function) + ((sizeof(Views) + alignof(std::max_align_t)) + ...) <=
                    max_argument_bytes,
                "the operands and the function's captures must fit a kernel's 4 KiB of arguments");
  const auto second_extent = static_cast<std::size_t>(one.box.end[1] - one.box.begin[1]);
  Frame<N> frame{local_point<N>(one.box.begin), local_point<N>(one.box.end),
                 static_cast<unsigned>(divide_up(second_extent, WholeTile::extent(N - 3))), one.is_packed};
  void (*kernel)(Frame<N>, Function, Views...) = visit_points<WholeTile, N, Function, Views...>;
  void* arguments[] = {&frame, &function, &views...};
  pass.first_array().team().launch(one.place, one.shape, entry_of(kernel), static_cast<void**>(arguments));
}

template <class Function, class... Operands>
void run_point_pass(const char* name, Domain domain, const Function& function, Operands&&... operands) {
  constexpr int N = std::max({0, std::remove_cvref_t<Operands>::dimensions...});
  static_assert(N != 0, "at least one operand must be an array");
  static_assert(
      ((std::remove_cvref_t<Operands>::dimensions == 0 || std::remove_cvref_t<Operands>::dimensions == N) &&
       ...),
      "all arrays must have the same number of dimensions");
  using WholeTile = decltype(choose_tile<N, std::remove_cvref_t<Operands>...>());
  PointPass pass(name, sizeof...(operands));
  (operands.join(pass), ...);
  pass.plan({1, WholeTile::extent(N - 3), WholeTile::extent(N - 2), WholeTile::width}, domain);
  (operands.prepare(pass), ...);
  const auto launch_one = [&](const PointLaunch& one) {
    launch_points<WholeTile, N>(pass, one, function, operands.template view<N>(pass, one)...);
  };
  const auto finish = [&] { (operands.finish(pass), ...); };
  pass.run(std::cref(launch_one), std::cref(finish));
}

}  // namespace polygpu::detail
