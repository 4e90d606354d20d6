#pragma once

#include <polygpu/communicator.hpp>
#include <polygpu/share.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace polygpu {

namespace detail {
class GhostState;
enum class GhostDirection : std::uint8_t { to_ghosts, to_owners };
}  // namespace detail

/// Keeps each rank's copies of other ranks' elements up to date, for unstructured meshes and sparse matrices.
/// Each rank *owns* a range of the global indices, and has a *ghost* for each index that it lists as needed.
/// The exchange is planned once, and then serves any number of vectors with that layout, of any element type.
///
/// Its calls are collectives of the communicator that it was made from, and take operands as those do. They
/// are queued on the streams of that handle, or on those given to on(), and can be captured like them.
class GhostExchange {
 public:
  /// Both lists have an entry for each of this process's devices. The owned ranges must not overlap, and may
  /// be empty or leave gaps. The needed indices may be in any order, be repeated, or be the rank's own; ghost
  /// i stands for needed[place][i]. If an index has no owner, it throws in all processes.
  GhostExchange(const Communicator& ranks, const std::vector<Range>& owned,
                const std::vector<std::vector<std::size_t>>& needed,
                SourceLocation where = SourceLocation::current());

  /// Returns another handle to this plan, whose calls are queued on `streams`: see Communicator::on().
  [[nodiscard]] GhostExchange on(std::vector<Stream> streams,
                                 SourceLocation where = SourceLocation::current()) const;
  template <detail::HasStreams Things>
  [[nodiscard]] GhostExchange on(Things&& things, SourceLocation where = SourceLocation::current()) const {
    return on(detail::streams_in(things), where);
  }

  /// How many elements the device at that place in the group owns.
  [[nodiscard]] std::size_t owned_size(std::size_t place = 0) const;
  /// How many ghosts it has.
  [[nodiscard]] std::size_t ghost_size(std::size_t place = 0) const;

  /// Every ghost becomes a copy of the element that it stands for.
  template <detail::OnDevices Owned, detail::OnDevices Ghosts>
  void update(const Owned& owned, Ghosts&& ghosts, SourceLocation where = SourceLocation::current()) {
    run(Direction::to_ghosts, detail::collective_of<Kind::all_to_all>(owned, ghosts), false, where);
  }
  /// The same for operands that have the owned elements first, and then the ghosts.
  template <detail::OnDevices Values>
  void update(Values&& values, SourceLocation where = SourceLocation::current()) {
    run(Direction::to_ghosts, detail::collective_of<Kind::all_to_all>(values, values), true, where);
  }

  /// Adds every ghost to the element that it stands for, and leaves the ghosts as they are. An element gets
  /// its ghosts in the order of their ranks and then of their lists, so the bits are the same in every run.
  template <detail::OnDevices Ghosts, detail::OnDevices Owned>
  void add_to_owners(const Ghosts& ghosts, Owned&& owned, SourceLocation where = SourceLocation::current()) {
    run(Direction::to_owners, detail::collective_of<Kind::reduce>(ghosts, owned), false, where);
  }
  /// The same for operands that have the owned elements first, and then the ghosts.
  template <detail::OnDevices Values>
  void add_to_owners(Values&& values, SourceLocation where = SourceLocation::current()) {
    run(Direction::to_owners, detail::collective_of<Kind::reduce>(values, values), true, where);
  }

 private:
  using Kind = detail::Collective::Kind;
  using Direction = detail::GhostDirection;

  GhostExchange(std::shared_ptr<detail::GhostState> state, std::vector<Stream> streams) noexcept;

  [[nodiscard]] detail::GhostState& state() const;
  void run(Direction direction, const detail::Collective& operands, bool are_joined, SourceLocation where);

  std::shared_ptr<detail::GhostState> state_;
  std::vector<Stream> streams_;
};

}  // namespace polygpu
