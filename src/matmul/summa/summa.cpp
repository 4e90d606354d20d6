#include "matmul/summa/summa.hpp"

#include <polygpu/buffer.hpp>

#include <algorithm>
#include <limits>

#include "matmul/ranges.hpp"
#include "support/errors.hpp"

namespace polygpu {
namespace detail {
namespace {

constexpr std::size_t deepest_panel = 4096;
constexpr std::size_t shallowest_panel = 256;
constexpr std::size_t fewest_rounds = 8;

/// Owns a place's memory for the panels of A or of B. Two rounds take turns in it.
class PanelPair {
 public:
  /// `breadth` is the rows of a panel of A, or the columns of one of B.
  PanelPair(const Stream& stream, const PanelSupply& supply, Factor factor, std::size_t breadth,
            std::size_t element_bytes)
      : supply_(supply), factor_(factor), breadth_(breadth), element_bytes_(element_bytes) {
    std::size_t depth = 0;
    for (std::size_t round = 0; round < supply.rounds(); ++round)
      depth = std::max(depth, supply.depth_of(round));
    for (std::size_t turn = 0; turn < std::min<std::size_t>(2, supply.rounds()); ++turn)
      memory_.emplace_back(StreamAt(stream, {}), breadth * depth * element_bytes);
  }

  [[nodiscard]] RawMatrix panel(std::size_t round) const {
    const std::size_t depth = supply_.depth_of(round);
    const bool is_a = factor_ == Factor::a;
    return RawMatrix::over(region_of(memory_[round % 2]), element_bytes_, is_a ? breadth_ : depth,
                           is_a ? depth : breadth_, supply_.layout_of(factor_));
  }

  /// The lines that the rank at `position` supplies, as a matrix and as bytes.
  [[nodiscard]] RawMatrix part(std::size_t round, std::size_t position) const {
    const RawMatrix whole = panel(round);
    return some_lines(whole, supply_.lines_from(factor_, round, position, line_count(whole)));
  }
  [[nodiscard]] DeviceSpan<std::byte> bytes_of_part(std::size_t round, std::size_t position) {
    const Region lines = part(round, position).region();
    DeviceBuffer<std::byte>& all = memory_[round % 2];
    return all.subspan(static_cast<std::size_t>(lines.data - all.data()), lines.bytes());
  }

 private:
  const PanelSupply& supply_;
  Factor factor_;
  std::size_t breadth_;
  std::size_t element_bytes_;
  std::vector<DeviceBuffer<std::byte>> memory_;
};

/// The ranks that share a panel: a row of the grid, or a column.
struct GridLine {
  static GridLine row_of(std::size_t rank, ProcessGrid grid) {
    return {.first_rank = rank - rank % grid.columns,
            .step = 1,
            .size = grid.columns,
            .own = rank % grid.columns};
  }
  static GridLine column_of(std::size_t rank, ProcessGrid grid) {
    return {.first_rank = rank % grid.columns,
            .step = grid.columns,
            .size = grid.rows,
            .own = rank / grid.columns};
  }

  std::size_t first_rank, step, size;
  std::size_t own;  ///< The position of the rank that asked.
};

/// The messages of one round, for all places of this process.
struct PanelMessages {
  /// Returns the bytes that it is to receive.
  std::size_t add(PanelPair& panels, std::size_t round, GridLine line) {
    const DeviceSpan<std::byte> own = panels.bytes_of_part(round, line.own);
    std::size_t received = 0;
    for (std::size_t position = 0; position < line.size; ++position) {
      if (position == line.own) continue;
      const std::size_t rank = line.first_rank + position * line.step;
      const DeviceSpan<std::byte> theirs = panels.bytes_of_part(round, position);
      if (!own.empty()) sends.emplace_back(own, rank);
      if (!theirs.empty()) receives.emplace_back(theirs, rank);
      received += theirs.size();
    }
    return received;
  }

  std::vector<Send> sends;
  std::vector<Receive> receives;
};

class SummaRun {
 public:
  SummaRun(Team& team, const SummaProduct& product, PanelSupply& supply, std::vector<SummaPlace>& places)
      : team_(team), product_(product), supply_(supply), places_(places) {
    team.succeed_together([&] {
      for (std::size_t place = 0; place < team.places(); ++place) {
        a_.emplace_back(team.streams[place], supply, Factor::a, places[place].c.rows, product.input_bytes);
        b_.emplace_back(team.streams[place], supply, Factor::b, places[place].c.columns, product.input_bytes);
      }
    });
  }

  void gather_panels(std::size_t round, const std::vector<Stream>& streams) {
    std::vector<PanelSupply::OwnLines> own;
    PanelMessages messages;
    for (std::size_t place = 0; place < team_.places(); ++place) {
      const GridLine row = GridLine::row_of(team_.first_rank + place, product_.grid);
      const GridLine column = GridLine::column_of(team_.first_rank + place, product_.grid);
      own.push_back({a_[place].part(round, row.own), b_[place].part(round, column.own)});
      places_[place].received_bytes += messages.add(a_[place], round, row);
      places_[place].received_bytes += messages.add(b_[place], round, column);
    }
    supply_.fill(round, streams, own);
    if (team_.ranks > 1)
      team_.communicator().on(streams).send_and_receive(messages.sends, messages.receives, {});
  }

  void multiply_panels(std::size_t round) {
    for (std::size_t place = 0; place < team_.places(); ++place) {
      SummaPlace& own = places_[place];
      if (own.c.region().bytes() == 0) continue;
      const Product panels{product_.input, a_[place].panel(round), b_[place].panel(round), own.c};
      enqueue_product({team_.streams[place], {}}, {panels, product_.alpha, round == 0 ? product_.beta : 1},
                      own.method, own.split_count);
      ++own.products;
    }
  }

 private:
  Team& team_;
  const SummaProduct& product_;
  PanelSupply& supply_;
  std::vector<SummaPlace>& places_;
  std::vector<PanelPair> a_, b_;
};

}  // namespace

std::size_t preferred_panel_depth(std::size_t depth, ProcessGrid grid, Precision precision) {
  const std::size_t rounds = std::max(fewest_rounds, 2 * std::max(grid.rows, grid.columns));
  // Equal rounds can be just over half as deep as this, and must still be deep enough to split.
  const std::size_t least = precision == Precision::split ? 2 * min_split_depth : shallowest_panel;
  return std::clamp(divide_up(depth, rounds * panel_granule) * panel_granule, least, deepest_panel);
}

void summa(Team& team, const SummaProduct& product, PanelSupply& supply, std::vector<SummaPlace>& places) {
  SummaRun run(team, product, supply, places);
  run.gather_panels(0, team.streams);
  for (std::size_t round = 0; round < supply.rounds(); ++round) {
    const auto multiply = [&] { run.multiply_panels(round); };
    if (round + 1 == supply.rounds()) {
      multiply();
    } else {
      team.overlap(multiply,
                   [&](const std::vector<Stream>& beside) { run.gather_panels(round + 1, beside); });
    }
    if (product.after_round) product.after_round(round);
  }
}

}  // namespace detail

// A rank gets c_rows / rows + c_columns / columns lines of the depth. Of two equal grids, the taller is
// taken.
ProcessGrid ProcessGrid::for_product(std::size_t c_rows, std::size_t c_columns, std::size_t ranks) {
  if (ranks == 0) detail::reject("a grid needs at least one rank");
  ProcessGrid best;
  double fewest_lines = std::numeric_limits<double>::infinity();
  for (std::size_t columns = 1; columns <= ranks; ++columns) {
    if (ranks % columns != 0) continue;
    const std::size_t rows = ranks / columns;
    const double lines = static_cast<double>(c_rows) / static_cast<double>(rows) +
                         static_cast<double>(c_columns) / static_cast<double>(columns);
    if (lines >= fewest_lines) continue;
    fewest_lines = lines;
    best = {rows, columns};
  }
  return best;
}

}  // namespace polygpu
