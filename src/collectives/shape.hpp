// What follows from a collective's kind. Nothing here touches a device.
#pragma once

#include <polygpu/detail/collective.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace polygpu::detail {

/// Each operand is one part, or one for each rank.
struct CollectiveShape {
  Collective::Kind kind;
  std::size_t ranks;
  std::size_t root = 0;
  std::size_t count = 0;  ///< The elements of a part.

  [[nodiscard]] const char* name() const noexcept;
  [[nodiscard]] bool reduces() const noexcept;
  [[nodiscard]] bool has_root() const noexcept;
  /// 0 for an operand that is not used.
  [[nodiscard]] std::size_t input_parts(std::size_t rank) const noexcept;
  [[nodiscard]] std::size_t output_parts(std::size_t rank) const noexcept;

  friend bool operator==(const CollectiveShape&, const CollectiveShape&) = default;
};

/// All that the ranks of a collective must agree on.
struct CallSignature {
  CollectiveShape shape;
  ElementType type;
  Reduction reduction;

  friend bool operator==(const CallSignature&, const CallSignature&) = default;
};

/// "float32"
std::string describe(ElementType type);
/// "100 float32"
std::string describe(std::size_t count, ElementType type);
/// "reduce (sum) of 100 float32, root 2". Two ranks agree if their descriptions do.
std::string describe(const CallSignature& call);

/// One device's share of the built-in algorithm: it combines pieces of inputs, in the order given, and stores
/// the result in pieces of outputs.
struct Move {
  struct Place {
    std::size_t rank;
    std::size_t first;  ///< The element of that rank's operand at which the piece starts.
  };

  std::size_t worker;  ///< The rank whose device does it.
  std::size_t count;   ///< The elements of each piece.
  std::vector<Place> sources;
  std::vector<Place> targets;
};

/// An all-reduce gives each rank a slice to reduce and hand round. So each element is computed once, in rank
/// order, and each rank sends 2(n-1)/n of the buffer. Slices begin at multiples of `granule`.
std::vector<Move> plan_moves(const CollectiveShape& shape, std::size_t granule);
/// The same result in the fewest moves, all of them rank 0's.
std::vector<Move> plan_moves_on_first(const CollectiveShape& shape);

}  // namespace polygpu::detail
