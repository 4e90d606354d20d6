// matmul_in_blocks() over a communicator. If a rank's block of C is too large for its device, all ranks go
// through theirs in the same number of *passes*, each a product of its own.
#include <polygpu/buffer.hpp>
#include <polygpu/copy.hpp>
#include <polygpu/matmul_in_blocks.hpp>
#include <polygpu/trace.hpp>
#include <polygpu/units.hpp>

#include <algorithm>
#include <chrono>
#include <future>

#include "matmul/blocks/sources.hpp"
#include "matmul/ranges.hpp"
#include "matmul/summa/source_panels.hpp"
#include "matmul/tile_plan.hpp"
#include "runtime/device/device_state.hpp"
#include "support/errors.hpp"

namespace polygpu::detail {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t least_pass_side = 16;
/// C comes down in bands of rows, two of which are on the host at a time.
constexpr std::size_t max_band_bytes = std::size_t{64} << 20;
constexpr std::size_t fewest_bands = 8;

/// What all ranks agree on: the size of the largest pass and the depth of its panels.
class PassPlanner {
 public:
  PassPlanner(const BlockProduct& product, ProcessGrid grid, std::size_t places)
      : product_(product), grid_(grid), places_(places) {}

  [[nodiscard]] std::size_t device_bytes(TileShape pass, SplitKernel split) const {
    const auto two_panels = [&](std::size_t breadth) {
      return 2 * Pool::round_up(breadth * pass.depth * product_.input_bytes);
    };
    const std::size_t scratch =
        split == SplitKernel::none
            ? 0
            : Pool::round_up(split_scratch_bytes(split, pass.rows, pass.columns, pass.depth)) +
                  Pool::round_up(1);
    return Pool::round_up(pass.rows * pass.columns * product_.output_bytes) + two_panels(pass.rows) +
           two_panels(pass.columns) + scratch;
  }

  /// One buffer serves for reading, and then for the bands of C.
  [[nodiscard]] std::size_t host_bytes(TileShape pass, std::size_t band_rows = 1) const {
    return Pool::round_up(std::max(places_ * SourcePanels::host_bytes(product_, grid_, pass),
                                   2 * band_rows * pass.columns * product_.output_bytes));
  }

  /// Halves the longest side until it fits. A side of C counts for less, since each further pass reads again.
  template <class Fits>
  [[nodiscard]] static TileShape shrink(TileShape pass, Fits fits) {
    constexpr std::size_t weight_of_depth = 4;
    while (!fits(pass) && std::max({pass.rows, pass.columns, pass.depth}) > least_pass_side) {
      std::size_t& longer = pass.rows > pass.columns ? pass.rows : pass.columns;
      const bool cuts_depth = pass.depth > least_pass_side && weight_of_depth * pass.depth >= longer;
      std::size_t& side = cuts_depth ? pass.depth : longer;
      side = divide_up(side, 2);
    }
    return pass;
  }

 private:
  const BlockProduct& product_;
  ProcessGrid grid_;
  std::size_t places_;
};

/// One process's part in a product. Only the calling thread changes it.
class GridRun {
 public:
  GridRun(const Communicator& ranks, const BlockProduct& product, const BlockMatmulOptions& options)
      : team_(array_queues(ranks.group()), ranks), product_(product), options_(options) {
    team_.refuse_capture("matmul");
    team_.succeed_together([&] { check_arguments(); });
    require_agreement();
  }

  BlockMatmulReport run() {
    if (product_.a.rows != 0 && product_.b.columns != 0) {
      plan_passes();
      for (std::size_t pass = 0; pass < passes(); ++pass) run_pass(pass);
    }
    if (options_.progress) options_.progress(1);
    return report_;
  }

 private:
  void check_arguments() {
    host_limit_ = check_block_product(product_, options_);
    grid_ =
        options_.grid.value_or(ProcessGrid::for_product(product_.a.rows, product_.b.columns, team_.ranks));
    if (grid_.rows == 0 || team_.ranks % grid_.rows != 0 || team_.ranks / grid_.rows != grid_.columns)
      reject("matmul: a grid of ", grid_.rows, " x ", grid_.columns, " cannot be on ", team_.ranks, " ranks");
    shares_ = options_.distribution.split(product_.a.rows, grid_.rows);
    for (std::size_t place = 0; place < team_.places(); ++place) {
      report_.devices.emplace_back().rows = rows_at(place).size();
      report_.devices.back().columns = columns_at(place).size();
    }
  }

  /// The sizes of messages would not show all that differs.
  void require_agreement() {
    const std::string own = text::concat(
        product_.a.rows, " x ", product_.a.columns, " by ", product_.b.rows, " x ", product_.b.columns,
        " in layouts ", static_cast<int>(product_.a.layout), " and ", static_cast<int>(product_.b.layout),
        ", of type ", static_cast<int>(product_.input), ", on a grid of ", grid_.rows, " x ", grid_.columns);
    team_.require_agreement("multiplies", own);
  }

  [[nodiscard]] const Share& rows_at(std::size_t place) const {
    return shares_[(team_.first_rank + place) / grid_.columns];
  }
  [[nodiscard]] Range columns_at(std::size_t place) const {
    return part_of({0, product_.b.columns}, grid_.columns, (team_.first_rank + place) % grid_.columns);
  }
  [[nodiscard]] std::size_t passes() const { return passes_down_ * passes_across_; }

  void plan_passes() {
    const std::size_t depth = product_.a.columns;
    const TileShape whole{std::ranges::max(shares_, {}, &Share::size).size(),
                          divide_up(product_.b.columns, grid_.columns),
                          std::min(depth, preferred_panel_depth(depth, grid_, options_.precision))};
    const PassPlanner planner(product_, grid_, team_.places());
    TileShape pass = whole;
    team_.succeed_together([&] {
      for (std::size_t place = 0; place < team_.places(); ++place) pass = fit_to_place(planner, pass, place);
    });
    // All take the smallest that any has found.
    for (std::size_t* side : {&pass.rows, &pass.columns, &pass.depth})
      *side = std::ranges::min(team_.all_gather(std::vector(team_.places(), *side)));
    pass_ = pass;
    passes_down_ = divide_up(whole.rows, pass.rows);
    passes_across_ = divide_up(whole.columns, pass.columns);

    band_rows_ = std::max<std::size_t>(
        1, std::min(max_band_bytes / (pass.columns * product_.output_bytes), pass.rows / fewest_bands));
    while (planner.host_bytes(pass, band_rows_) > host_limit_) band_rows_ /= 2;
    report_.host_bytes = planner.host_bytes(pass, band_rows_);
    for (std::size_t place = 0; place < team_.places(); ++place)
      report_.devices[place].memory_bytes = planner.device_bytes(pass, methods_[place].split);
  }

  /// Starts the place's device, chooses its method, and returns the pass that it has room for.
  TileShape fit_to_place(const PassPlanner& planner, TileShape pass, std::size_t place) {
    const Device device = team_.group[place];
    const Method method =
        choose_method(device, shape_of_product(product_.input, pass.rows, pass.columns, pass.depth),
                      options_.kernel, options_.precision);
    methods_.push_back(method);
    const std::size_t limit = options_.memory_limit.value_or(Pool::unlimited);
    const std::size_t room = std::min(limit, usable_device_bytes(device));
    pass = PassPlanner::shrink(pass, [&](TileShape tried) {
      return planner.device_bytes(tried, method.split) <= room && planner.host_bytes(tried) <= host_limit_;
    });
    if (const std::size_t needed = planner.device_bytes(pass, method.split); needed > room)
      report_no_room_for_tiles(device, needed, limit, room);
    if (planner.host_bytes(pass) > host_limit_) {
      reject("matmul: the smallest blocks need ", format_bytes(planner.host_bytes(pass)),
             " of host memory, but the limit is ", format_bytes(host_limit_));
    }
    return pass;
  }

  void run_pass(std::size_t pass) {
    const TraceRange range("matmul");
    std::vector<OwnBlock> blocks;
    std::vector<DeviceBuffer<std::byte>> memory;
    std::vector<DeviceBuffer<unsigned>> split_counts;
    std::vector<SummaPlace> places;
    PinnedBuffer<std::byte> on_host({team_.streams[0], {}}, 0);
    team_.succeed_together([&] {
      on_host = PinnedBuffer<std::byte>({team_.streams[0], {}}, report_.host_bytes);
      for (std::size_t place = 0; place < team_.places(); ++place) {
        const StreamAt stream(team_.streams[place], {});
        const Range rows = part_of({0, rows_at(place).size()}, passes_down_, pass % passes_down_);
        const Range columns = part_of(columns_at(place), passes_across_, pass / passes_down_);
        blocks.push_back({team_.first_rank + place, &rows_at(place), rows, columns});
        memory.emplace_back(stream, rows.size() * columns.size() * product_.output_bytes);
        fill(stream, split_counts.emplace_back(stream, methods_[place].tries_split() ? 1 : 0), 0U);
        places.push_back({RawMatrix::over(region_of(memory.back()), product_.output_bytes, rows.size(),
                                          columns.size(), Layout::row_major),
                          methods_[place], split_counts.back().data()});
      }
    });

    SourcePanels panels(team_, product_, grid_, pass_, blocks, on_host);
    panels.await_reading();
    const Clock::time_point start = Clock::now();
    const auto show_progress = [&](std::size_t round) {
      if (options_.progress)
        options_.progress(static_cast<double>(pass * panels.rounds() + round) /
                          static_cast<double>(passes() * panels.rounds()));
    };
    summa(team_,
          {.grid = grid_,
           .input = product_.input,
           .input_bytes = product_.input_bytes,
           .after_round = show_progress},
          panels, places);
    team_.synchronize();
    add_time_since(start);

    team_.succeed_together([&] {
      for (std::size_t place = 0; place < team_.places(); ++place) {
        write_block(team_.streams[place], places[place].c, blocks[place], on_host);
        add_to_report(place, places[place], panels.read_bytes(place), split_counts[place]);
      }
    });
  }

  /// One band is downloaded while the one before is written.
  void write_block(const Stream& stream, const RawMatrix& c, const OwnBlock& block,
                   PinnedSpan<std::byte> bands) {
    if (c.region().bytes() == 0) return;
    const std::size_t band_bytes = band_rows_ * c.columns * c.element_bytes;
    std::future<void> writing;
    for (std::size_t first = 0; first < c.rows; first += band_rows_) {
      const Range rows{first, std::min(c.rows, first + band_rows_)};
      const auto slot = bands.subspan(first / band_rows_ % 2 * band_bytes, band_bytes);
      const RawMatrix band =
          RawMatrix::over(region_of(slot), c.element_bytes, rows.size(), c.columns, Layout::row_major);
      const Clock::time_point start = Clock::now();
      copy({stream, {}}, some_lines(c, rows), band);
      stream.synchronize(SourceLocation{});
      add_time_since(start);
      if (writing.valid()) writing.get();
      writing = std::async(std::launch::async, [this, &block, rows, band] {
        block.for_each_run(rows, band, [&](std::size_t row, const RawMatrix& run) {
          product_.write(row, block.columns.begin, run);
        });
      });
    }
    writing.get();
  }

  void add_time_since(Clock::time_point start) {
    report_.seconds += std::chrono::duration<double>(Clock::now() - start).count();
  }

  void add_to_report(std::size_t place, const SummaPlace& done, std::size_t read_bytes,
                     const DeviceBuffer<unsigned>& split_count) {
    BlockMatmulReport::DeviceWork& work = report_.devices[place];
    if (done.products != 0) work.kernel = done.method.kernel_name();
    report_.read_bytes += read_bytes;
    work.uploaded_bytes += read_bytes;
    work.bytes_from_peers += done.received_bytes;
    work.tile_products += done.products;
    std::vector<unsigned> count(split_count.size());
    polygpu::copy(StreamAt(team_.streams[place], {}), split_count, count);
    if (!count.empty()) work.split_tile_products += count[0];
  }

  Team team_;
  const BlockProduct& product_;
  const BlockMatmulOptions& options_;
  std::size_t host_limit_ = 0;
  ProcessGrid grid_;
  std::vector<Share> shares_;  ///< The rows of C, for each row of the grid.
  std::vector<Method> methods_;
  TileShape pass_{};
  std::size_t passes_down_ = 1;
  std::size_t passes_across_ = 1;
  std::size_t band_rows_ = 1;
  BlockMatmulReport report_;
};

}  // namespace

BlockMatmulReport matmul_in_blocks(const Communicator& ranks, const BlockProduct& product,
                                   const BlockMatmulOptions& options) {
  return GridRun(ranks, product, options).run();
}

}  // namespace polygpu::detail
