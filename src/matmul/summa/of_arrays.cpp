// The product of two-dimensional NdArrays, on the grid that C is cut into.
#include <polygpu/matmul.hpp>

#include <algorithm>
#include <optional>

#include "arrays/nd/box_kernel.hpp"
#include "matmul/blocks/sources.hpp"
#include "matmul/ranges.hpp"
#include "matmul/summa/summa.hpp"
#include "support/errors.hpp"

namespace polygpu::detail {
namespace {

constexpr std::size_t row_slot = last_slot - 1;
constexpr std::size_t column_slot = last_slot;

ProcessGrid process_grid_of(const NdCore& array) {
  return {array.grid().cuts(row_slot).size() - 1, array.grid().cuts(column_slot).size() - 1};
}

/// An operand that is cut as C is along the axis that they share, and into as many blocks along the other. It
/// is the array itself, or else a copy, which this owns.
class OnGrid {
 public:
  OnGrid(const NdCore& array, std::size_t shared_slot, const NdCore& c) : array_(array) {
    const ProcessGrid grid = process_grid_of(c);
    if (process_grid_of(array) == grid && array.grid().cuts(shared_slot) == c.grid().cuts(shared_slot))
      return;
    GridShape shape{.dimensions = 2, .extents = array.grid().shape().extents};
    shape.blocks = {1, 1, grid.rows, grid.columns};
    // A wide halo leaves some blocks empty, and so changes the cuts.
    shape.halos[shared_slot] = c.grid().shape().halos[shared_slot];
    const auto decomposition = decompose(c.decomposition->team, shape);
    c.team().succeed_together(
        [&] { copy_.emplace(decomposition, array.element_bytes, NdCore::Contents::uninitialized); });
    if (copy_) copy_->copy_from(array);
  }

  [[nodiscard]] const NdCore& get() const { return copy_ ? *copy_ : array_; }

 private:
  const NdCore& array_;
  std::optional<NdCore> copy_;
};

/// The cuts of A's columns and those of B's rows divide the depth into *segments*, each of which has one
/// owner in every row and column of the grid. A round takes a *stretch* of each segment. Both panels have a
/// line for each step of the depth, so that an owner's lines are one message.
class ArrayPanels final : public PanelSupply {
 public:
  ArrayPanels(const NdCore& a, const NdCore& b, std::size_t panel_depth) : a_(a), b_(b) {
    std::vector<std::size_t> cuts;
    std::ranges::set_union(cuts_of(Factor::a), cuts_of(Factor::b), std::back_inserter(cuts));
    for (std::size_t i = 1; i < cuts.size(); ++i) segments_.push_back({cuts[i - 1], cuts[i]});
    rounds_ = std::max<std::size_t>(1, divide_up(cuts.back(), panel_depth));
  }

  [[nodiscard]] std::size_t rounds() const override { return rounds_; }
  [[nodiscard]] std::size_t depth_of(std::size_t round) const override {
    return lines_before(SIZE_MAX, round);
  }
  [[nodiscard]] Layout layout_of(Factor factor) const override {
    return factor == Factor::a ? Layout::column_major : Layout::row_major;
  }
  [[nodiscard]] Range lines_from(Factor factor, std::size_t round, std::size_t position,
                                 std::size_t /*lines*/) const override {
    return {lines_before(cuts_of(factor)[position], round),
            lines_before(cuts_of(factor)[position + 1], round)};
  }

  void fill(std::size_t round, const std::vector<Stream>& streams,
            const std::vector<OwnLines>& own) override {
    for (std::size_t place = 0; place < own.size(); ++place) {
      std::vector<BoxCopy> copies;
      add_copies(a_, column_slot, place, round, own[place].a, copies);
      add_copies(b_, row_slot, place, round, own[place].b, copies);
      launch_box_copies(streams[place], copies, a_.element_bytes);
    }
  }

 private:
  [[nodiscard]] const std::vector<std::size_t>& cuts_of(Factor factor) const {
    return factor == Factor::a ? a_.grid().cuts(column_slot) : b_.grid().cuts(row_slot);
  }

  [[nodiscard]] Range stretch_of(Range segment, std::size_t round) const {
    return part_of(segment, rounds_, round, panel_granule);
  }

  /// How many of a round's lines lie before a cut.
  [[nodiscard]] std::size_t lines_before(std::size_t cut, std::size_t round) const {
    std::size_t lines = 0;
    for (const Range segment : segments_) lines += segment.end <= cut ? stretch_of(segment, round).size() : 0;
    return lines;
  }

  void add_copies(const NdCore& array, std::size_t depth_slot, std::size_t place, std::size_t round,
                  const RawMatrix& lines, std::vector<BoxCopy>& copies) const {
    const Box& shard = array.box(place);
    std::byte* next = lines.data;
    for (const Range segment : segments_) {
      const Range stretch = stretch_of(segment, round);
      Box box = shard;
      box.begin[depth_slot] = static_cast<std::int64_t>(stretch.begin);
      box.end[depth_slot] = static_cast<std::int64_t>(stretch.end);
      box = box.intersection(shard);
      if (box.empty()) continue;
      copies.push_back({array.use(place), array.grid().placement().at(box.relative_to(shard.begin).begin),
                        next, Placement::dense(box.extents(), lines.is_row_major()), box.extents()});
      next += box.size() * array.element_bytes;
    }
  }

  const NdCore& a_;
  const NdCore& b_;
  std::vector<Range> segments_;
  std::size_t rounds_;
};

RawMatrix shard_as_matrix(const NdCore& array, std::size_t place) {
  const Coordinates extents = array.box(place).extents();
  const DeviceSpan<std::byte> memory = array.from_origin(place).used_on({array.team().streams[place], {}});
  return RawMatrix::over(region_of(memory), array.element_bytes, static_cast<std::size_t>(extents[row_slot]),
                         static_cast<std::size_t>(extents[column_slot]), Layout::row_major,
                         static_cast<std::size_t>(array.grid().placement().strides[row_slot]));
}

RawMatrix shape_of_array(const NdCore& array) {
  const Axes<std::size_t>& extents = array.grid().shape().extents;
  return {.rows = extents[row_slot], .columns = extents[column_slot]};
}

}  // namespace

void matmul(Scalar input, const NdCore& a, const NdCore& b, NdCore& c, const GemmOptions& options) {
  const Product shapes{input, shape_of_array(a), shape_of_array(b), shape_of_array(c)};
  check_array_product(shapes, &c == &a || &c == &b, options);
  Team& team = c.team();
  team.require_same_queues("matmul", a.team());
  team.require_same_queues("matmul", b.team());
  if (c.grid().shape().size() == 0) return;

  const std::size_t depth = shapes.a.columns;
  const ProcessGrid grid = process_grid_of(c);
  const OnGrid left(a, row_slot, c);
  const OnGrid right(b, column_slot, c);
  ArrayPanels panels(left.get(), right.get(), preferred_panel_depth(depth, grid, options.precision));
  std::vector<SummaPlace> places;
  team.succeed_together([&] {
    for (std::size_t place = 0; place < team.places(); ++place) {
      const RawMatrix own = shard_as_matrix(c, place);
      const Product product = shape_of_product(input, own.rows, own.columns, panels.depth_of(0));
      places.push_back({own, choose_method(team.group[place], product, options.kernel, options.precision)});
    }
  });
  summa(team, {grid, input, a.element_bytes, options.alpha, options.beta}, panels, places);
}

}  // namespace polygpu::detail
