// NdArray without its element type and its number of dimensions.
#pragma once

#include <polygpu/buffer.hpp>
#include <polygpu/detail/element_type.hpp>
#include <polygpu/detail/grid.hpp>
#include <polygpu/detail/point_launches.hpp>
#include <polygpu/detail/team.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace polygpu::detail {

/// A grid on a team, with all that can be planned once. Arrays that were made like one another share it.
struct Decomposition {
  Decomposition(std::shared_ptr<Team> its_team, Grid its_grid);

  std::shared_ptr<Team> team;
  Grid grid;
  std::vector<Box> boxes;                  ///< For each place.
  std::vector<Surroundings> surroundings;  ///< For each place.
  /// The places that have one another's halos.
  std::shared_ptr<const Team::Partners> neighbours;
  std::vector<BoxMove> halo_moves;                     ///< Those with an end in this process.
  mutable std::map<PointWork, PointPlan> point_plans;  ///< Each from the first call that needs it.
};

/// Throws on every rank unless all have given the same shape.
std::shared_ptr<const Decomposition> decompose(std::shared_ptr<Team> team, const GridShape& shape);
/// One axis, with so many points at each place.
std::shared_ptr<const Decomposition> decompose(std::shared_ptr<Team> team,
                                               const std::vector<std::size_t>& local_sizes);

/// How elements are named in a .npy file.
struct NpyElement {
  ElementType type;
  bool is_bool;
};

/// Owns the memory of this process's shards. It has no lock: an array is used by one thread at a time.
class NdCore {
 public:
  enum class Contents : std::uint8_t { zero, uninitialized };

  NdCore(std::shared_ptr<const Decomposition> its_decomposition, std::size_t element_size, Contents contents);

  [[nodiscard]] Team& team() const noexcept { return *decomposition->team; }
  [[nodiscard]] const Grid& grid() const noexcept { return decomposition->grid; }
  [[nodiscard]] const Box& box(std::size_t place) const { return decomposition->boxes[place]; }

  /// Declares that work on the shard's stream, or in order with it, uses the shard. Returns its memory.
  [[nodiscard]] std::byte* use(std::size_t place) const;
  /// The same without the declaration, for a neighbour that reads it between two joins.
  [[nodiscard]] std::byte* memory_at(std::size_t place) const noexcept { return memory_[place].data(); }
  /// From the shard's first own point to the end of its memory. For an empty shard it is empty.
  [[nodiscard]] DeviceSpan<std::byte> from_origin(std::size_t place) const;
  /// Queues a copy of the shard's own points without gaps.
  [[nodiscard]] DeviceBuffer<std::byte> dense_copy(std::size_t place) const;

  void exchange_halos() const;
  void copy_from(const NdCore& other);

  /// These take the whole array, or one shard's points, in host or pinned memory.
  void scatter(const Region& whole);
  void gather(const Region& whole) const;
  void upload(std::size_t place, const Region& points) const;
  void download(std::size_t place, const Region& points) const;

  void save(const std::string& path, NpyElement element) const;
  void load(const std::string& path, NpyElement element);

  const std::shared_ptr<const Decomposition> decomposition;
  const std::size_t element_bytes;

 private:
  mutable std::vector<DeviceBuffer<std::byte>> memory_;
};

}  // namespace polygpu::detail
