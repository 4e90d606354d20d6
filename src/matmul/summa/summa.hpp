// A product over a grid of ranks, after SUMMA (van de Geijn and Watts, 1997).
//
// Each rank keeps one block of C on its device. In each *round* it multiplies a panel of A, which has its
// rows and some of the depth, by the panel of B with its columns. The ranks of a grid's row need the same
// panel of A, and those of a column the same of B. Each supplies some lines of such a panel and sends them to
// the others, so all links carry as much at all times, and no broadcast needs a tree. The next round's panels
// travel while this one's are multiplied.
#pragma once

#include <polygpu/detail/team.hpp>
#include <polygpu/matmul_in_blocks.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "matmul/device_product.hpp"

namespace polygpu::detail {

enum class Factor : std::uint8_t { a, b };

/// The depth of a panel: deep enough for a quick product, in enough rounds to hide most of the messages, and
/// so shallow that a rank's four panels take no more than its share of A and B.
std::size_t preferred_panel_depth(std::size_t depth, ProcessGrid grid, Precision precision);
/// The depth is dealt out in multiples of this, which matrix cores want.
inline constexpr std::size_t panel_granule = 16;

/// Where the panels come from. All ranks must give the same answers.
class PanelSupply {
 public:
  /// The lines of a place's two panels that it supplies, on its device.
  struct OwnLines {
    RawMatrix a, b;
  };

  PanelSupply() = default;
  PanelSupply(const PanelSupply&) = delete;
  PanelSupply& operator=(const PanelSupply&) = delete;
  virtual ~PanelSupply() = default;

  /// At least 1.
  [[nodiscard]] virtual std::size_t rounds() const = 0;
  [[nodiscard]] virtual std::size_t depth_of(std::size_t round) const = 0;
  [[nodiscard]] virtual Layout layout_of(Factor factor) const = 0;
  /// Which of a panel's `lines` come from the rank at that position in the grid's row (for B: column).
  [[nodiscard]] virtual Range lines_from(Factor factor, std::size_t round, std::size_t position,
                                         std::size_t lines) const = 0;
  /// Queues the filling of each place's own lines. Rounds come in their order.
  virtual void fill(std::size_t round, const std::vector<Stream>& streams,
                    const std::vector<OwnLines>& own) = 0;
};

/// One place's part in a product.
struct SummaPlace {
  RawMatrix c;  ///< Its block, on its device. It may be empty.
  Method method;
  unsigned* split_count = nullptr;  ///< As for enqueue_product().
  std::size_t received_bytes = 0;   ///< summa() adds to these two.
  std::size_t products = 0;
};

struct SummaProduct {
  ProcessGrid grid;
  Scalar input;
  std::size_t input_bytes;
  double alpha = 1;
  double beta = 0;
  std::function<void(std::size_t round)> after_round{};
};

/// Queues C = alpha A B + beta C on the team's streams.
void summa(Team& team, const SummaProduct& product, PanelSupply& supply, std::vector<SummaPlace>& places);

}  // namespace polygpu::detail
