#include "matmul/summa/source_panels.hpp"

#include <polygpu/copy.hpp>

#include <algorithm>

#include "matmul/blocks/sources.hpp"
#include "matmul/ranges.hpp"

namespace polygpu::detail {
namespace {

/// The most that one of so many ranks supplies of a panel, rounded up to keep the next piece aligned.
std::size_t piece_bytes(std::size_t rows, std::size_t columns, Layout layout, std::size_t ranks,
                        std::size_t element_bytes) {
  const std::size_t elements =
      layout == Layout::row_major ? divide_up(rows, ranks) * columns : rows * divide_up(columns, ranks);
  return round_up_to_multiple(elements * element_bytes, sizeof(double));
}

std::size_t a_piece_bytes(const BlockProduct& product, ProcessGrid grid, TileShape pass) {
  return piece_bytes(pass.rows, pass.depth, product.a.layout, grid.columns, product.input_bytes);
}

/// The deepest panel of whole granules, unless there is room for none.
std::size_t panel_step(std::size_t depth) {
  return depth < panel_granule ? depth : depth / panel_granule * panel_granule;
}

}  // namespace

std::size_t SourcePanels::host_bytes(const BlockProduct& product, ProcessGrid grid, TileShape pass) {
  return a_piece_bytes(product, grid, pass) +
         piece_bytes(pass.depth, pass.columns, product.b.layout, grid.rows, product.input_bytes);
}

SourcePanels::SourcePanels(Team& team, const BlockProduct& product, ProcessGrid grid, TileShape pass,
                           const std::vector<OwnBlock>& blocks, PinnedSpan<std::byte> memory)
    : team_(team),
      product_(product),
      grid_(grid),
      pass_(pass),
      blocks_(blocks),
      rounds_(pass.depth == product.a.columns ? 1 : divide_up(product.a.columns, panel_step(pass.depth))),
      read_bytes_(blocks.size()),
      memory_(memory) {
  start_reading(0);
}

Layout SourcePanels::layout_of(Factor factor) const {
  return factor == Factor::a ? product_.a.layout : product_.b.layout;
}

Range SourcePanels::lines_from(Factor factor, std::size_t /*round*/, std::size_t position,
                               std::size_t lines) const {
  return part_of({0, lines}, factor == Factor::a ? grid_.columns : grid_.rows, position);
}

Range SourcePanels::depth_range(std::size_t round) const {
  return part_of({0, product_.a.columns}, rounds_, round, pass_.depth >= panel_granule ? panel_granule : 1);
}

SourcePanels::Piece SourcePanels::piece_of(Factor factor, std::size_t round, std::size_t place) const {
  const OwnBlock& block = blocks_[place];
  const bool is_a = factor == Factor::a;
  Range rows{0, is_a ? block.places.size() : depth_of(round)};
  Range columns{0, is_a ? depth_of(round) : block.columns.size()};
  Range& lines = layout_of(factor) == Layout::row_major ? rows : columns;
  lines =
      lines_from(factor, round, is_a ? block.rank % grid_.columns : block.rank / grid_.columns, lines.size());

  const std::size_t of_place = host_bytes(product_, grid_, pass_);
  const std::size_t of_a = a_piece_bytes(product_, grid_, pass_);
  const auto room = is_a ? memory_.subspan(place * of_place, of_a)
                         : memory_.subspan(place * of_place + of_a, of_place - of_a);
  return {
      rows, columns,
      RawMatrix::over(region_of(room), product_.input_bytes, rows.size(), columns.size(), layout_of(factor))};
}

void SourcePanels::start_reading(std::size_t round) {
  reading_ = std::async(std::launch::async, [this, round] {
    const std::size_t first_k = depth_range(round).begin;
    for (std::size_t place = 0; place < blocks_.size(); ++place) {
      const Piece a = piece_of(Factor::a, round, place);
      blocks_[place].for_each_run(a.rows, a.on_host, [&](std::size_t row, const RawMatrix& run) {
        read_on_threads(product_.a, row, first_k + a.columns.begin, run);
      });
      const Piece b = piece_of(Factor::b, round, place);
      read_on_threads(product_.b, first_k + b.rows.begin, blocks_[place].columns.begin + b.columns.begin,
                      b.on_host);
    }
  });
}

void SourcePanels::await_reading() {
  if (reading_.valid()) team_.succeed_together([&] { reading_.get(); });
}

void SourcePanels::fill(std::size_t round, const std::vector<Stream>& streams,
                        const std::vector<OwnLines>& own) {
  await_reading();
  for (std::size_t place = 0; place < own.size(); ++place) {
    copy({streams[place], {}}, piece_of(Factor::a, round, place).on_host, own[place].a);
    copy({streams[place], {}}, piece_of(Factor::b, round, place).on_host, own[place].b);
    read_bytes_[place] += own[place].a.region().bytes() + own[place].b.region().bytes();
  }
  // The uploads may be behind messages, so this wait has the communicator's deadline.
  team_.communicator().on(streams).synchronize(SourceLocation{});
  if (round + 1 < rounds_) start_reading(round + 1);
}

}  // namespace polygpu::detail
