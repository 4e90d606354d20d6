// How a product is cut into tiles and in what order they are multiplied. Nothing here touches a device.
//
// Each device has some rows of A and C and needs all of B. All follow one schedule, so that they want the
// same tile of B at about the same time: for each panel of a few columns of tiles, for each row of tiles,
// across the panel, along the depth. A panel makes each upload of A last for several products, while the
// first product still needs only a narrow tile of B. A device with more rows has taller tiles, not more of
// them. Tiles pass through rings of slots, each load taking the next slot.
//
// At first the device waits for uploads, and the longer the deeper its tiles are. So where all of A and C
// fit, a plan may begin with a *lead-in*: one shallow pass over all of C, during which the deep tiles arrive.
#pragma once

#include <polygpu/matrix.hpp>
#include <polygpu/share.hpp>

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

namespace polygpu::detail {

struct TileShape {
  std::size_t rows;
  std::size_t columns;
  std::size_t depth;
};

/// How fast a device multiplies.
struct ProductSpeed {
  /// The floating-point operations that it does while its link to the host moves one byte.
  double operations_per_byte;
  /// In elements. A product takes as long as if it were this much deeper,
  double depth_overhead;
  /// and this much taller and wider.
  double side_overhead;
};

/// What a plan is made for. A worker is a device that has rows to compute.
struct TilingProblem {
  struct Worker {
    std::size_t rows;  ///< At least 1, like the other sizes.
    std::size_t memory_bytes;
  };

  std::vector<Worker> workers;
  std::size_t columns;
  std::size_t depth;
  std::size_t input_bytes;   ///< Of an element of A or B.
  std::size_t output_bytes;  ///< Of an element of C.
  ProductSpeed speed;
  /// The memory that a worker needs for slots of so many bytes and for multiplying such tiles.
  std::function<std::size_t(std::size_t worker, std::size_t slot_bytes, const TileShape&)> memory_for;
  /// The layouts of those of A, B and C that the device copies by itself, as it does pinned ones. It is slow
  /// at short lines. The host packs the others.
  std::optional<Layout> pitched_a{}, pitched_b{}, pitched_c{};
  /// Partitions of one GPU have one link. A speed is then that of one partition on its share of it.
  bool share_one_link = false;
};

/// One product of a tile of A and a tile of B, added to a tile of C.
struct Step {
  /// Loads, and tiles of C, are numbered in order from 0.
  struct Tile {
    std::size_t number;
    bool is_new;  ///< This step is the first to use it, and so has to bring it into its slot.
  };

  std::size_t row_tile;
  Range columns;
  Range depth;
  Tile a, b, c;
  bool completes_c;
};

/// A plain value that does not change once it is made, so all threads of a product read it without a lock.
class TilePlan {
 public:
  struct Ring {
    std::size_t slots;
    std::size_t slot_bytes;
  };

  /// The plan that should be quickest of those that fit. If none does, it has the smallest tiles, and
  /// worker_over_budget() says so.
  explicit TilePlan(TilingProblem problem);

  [[nodiscard]] std::optional<std::size_t> worker_over_budget() const;

  [[nodiscard]] std::size_t workers() const noexcept { return problem_.workers.size(); }
  [[nodiscard]] std::size_t steps() const noexcept { return lead_in_steps() + c_tiles() * depth_tiles(); }
  [[nodiscard]] std::size_t c_tiles() const noexcept { return tiling_.row_tiles * column_tiles(); }
  [[nodiscard]] Step step(std::size_t index) const noexcept;
  /// The step that completes that tile of C.
  [[nodiscard]] Step last_step_of(std::size_t c_tile) const noexcept;
  /// Places among the worker's own rows. The last ones may be empty.
  [[nodiscard]] Range rows(std::size_t worker, std::size_t row_tile) const noexcept;

  [[nodiscard]] TileShape tile(std::size_t worker) const noexcept;
  [[nodiscard]] Ring a_ring(std::size_t worker) const noexcept;
  [[nodiscard]] Ring b_ring() const noexcept;
  [[nodiscard]] Ring c_ring(std::size_t worker) const noexcept;
  [[nodiscard]] std::size_t slot_bytes(std::size_t worker) const noexcept;
  [[nodiscard]] std::size_t memory_bytes(std::size_t worker) const;

 private:
  struct Tiling {
    std::size_t row_tiles;  ///< How many tiles a worker's rows are cut into.
    std::size_t columns;    ///< Of one tile, like the depth.
    std::size_t depth;
    bool keeps_a = false;  ///< All of A stays on the device.
    bool keeps_b = false;  ///< A panel of B's tiles stays until it has met every row of tiles.
    std::size_t c_slots = 2;
    std::size_t panel_columns = 1;  ///< More than one only with keeps_b.
    std::size_t lead_in_depth = 0;  ///< Only with keeps_a and keeps_b, and no more than `depth`.
  };

  struct Candidate {
    Tiling tiling;
    double cost;
  };

  /// The estimate for one pass over all of C.
  struct PassCost {
    double all;      ///< Without the last download.
    double steady;   ///< If no product had to wait for an upload.
    double uploads;  ///< How long the link is busy with them.
  };

  /// Tries each size of tile after a lead-in of that depth, which may be 0.
  void try_tiles(std::size_t lead_in_depth, std::size_t busiest, Candidate& best);
  /// Tries each way to keep tiles on the device with the sizes in tiling_, and updates `best` if one beats
  /// it.
  void try_ways_to_keep_tiles(std::size_t busiest, Candidate& best);

  [[nodiscard]] std::size_t column_tiles() const noexcept;
  /// After the lead-in.
  [[nodiscard]] std::size_t depth_tiles() const noexcept;
  [[nodiscard]] std::size_t lead_in_steps() const noexcept {
    return tiling_.lead_in_depth != 0 ? c_tiles() : 0;
  }
  /// A step of a pass over all of C that goes through `depth` in tiles of that side.
  [[nodiscard]] Step step_of_pass(std::size_t index, Range depth, std::size_t side) const noexcept;
  [[nodiscard]] double product_cost(TileShape shape) const noexcept;
  [[nodiscard]] PassCost pass_cost(std::size_t worker, std::size_t depth, std::size_t layers,
                                   double download) const noexcept;
  [[nodiscard]] double estimated_cost(std::size_t worker) const noexcept;

  TilingProblem problem_;
  Tiling tiling_;  ///< While the constructor searches, the one that is being tried.
};

/// Groups workers into islands, within each of which all links are direct. A tile of B is uploaded once for
/// each.
std::vector<std::vector<std::size_t>> find_islands(
    std::size_t workers, const std::function<bool(std::size_t, std::size_t)>& is_direct);

}  // namespace polygpu::detail
