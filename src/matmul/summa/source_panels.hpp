#pragma once

#include <polygpu/span.hpp>

#include <cstddef>
#include <future>
#include <vector>

#include "matmul/summa/summa.hpp"
#include "matmul/tile_plan.hpp"

namespace polygpu::detail {

/// The part of C that a rank computes in one pass.
struct OwnBlock {
  std::size_t rank;
  const Share* share;  ///< All the rows that the rank has.
  Range places;        ///< Within the share.
  Range columns;

  /// `matrix` holds those of the block's rows. Calls visit(row of the whole, part of `matrix`) for each run
  /// of them that are neighbours in the whole.
  template <class Visit>
  void for_each_run(Range rows, const RawMatrix& matrix, Visit visit) const {
    std::size_t done = 0;
    for (const Range run : share->ranges({places.begin + rows.begin, places.begin + rows.end})) {
      visit(run.begin, matrix.block(done, 0, run.size(), matrix.columns));
      done += run.size();
    }
  }
};

/// Panels that are read from a product's sources. They lie as those do, and the ranks that share one each
/// read as many of its lines. A thread reads the next round's into pinned memory, which the calling thread
/// touches only after it has waited for that.
class SourcePanels final : public PanelSupply {
 public:
  /// What it takes for each place, with blocks and panels of at most that size.
  static std::size_t host_bytes(const BlockProduct& product, ProcessGrid grid, TileShape pass);

  /// Starts to read the first round. `blocks` has one for each place, and `memory` has room for all.
  SourcePanels(Team& team, const BlockProduct& product, ProcessGrid grid, TileShape pass,
               const std::vector<OwnBlock>& blocks, PinnedSpan<std::byte> memory);

  [[nodiscard]] std::size_t rounds() const override { return rounds_; }
  [[nodiscard]] std::size_t depth_of(std::size_t round) const override { return depth_range(round).size(); }
  [[nodiscard]] Layout layout_of(Factor factor) const override;
  [[nodiscard]] Range lines_from(Factor factor, std::size_t round, std::size_t position,
                                 std::size_t lines) const override;
  void fill(std::size_t round, const std::vector<Stream>& streams, const std::vector<OwnLines>& own) override;

  /// Until all processes have read the next round. If one could not, all throw.
  void await_reading();
  [[nodiscard]] std::size_t read_bytes(std::size_t place) const { return read_bytes_[place]; }

 private:
  /// The lines that a place supplies in a round: where they are in its panel, and their room on the host.
  struct Piece {
    Range rows, columns;
    RawMatrix on_host;
  };

  [[nodiscard]] Range depth_range(std::size_t round) const;
  [[nodiscard]] Piece piece_of(Factor factor, std::size_t round, std::size_t place) const;
  void start_reading(std::size_t round);

  Team& team_;
  const BlockProduct& product_;
  ProcessGrid grid_;
  TileShape pass_;
  const std::vector<OwnBlock>& blocks_;
  std::size_t rounds_;
  std::vector<std::size_t> read_bytes_;
  PinnedSpan<std::byte> memory_;
  std::future<void> reading_;  ///< Last, so that its thread has ended before the others go.
};

}  // namespace polygpu::detail
