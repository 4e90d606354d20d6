#include "collectives/shape.hpp"

#include <polygpu/launch_shape.hpp>

#include <algorithm>
#include <array>

#include "common/text.hpp"

namespace polygpu::detail {

using Kind = Collective::Kind;

const char* CollectiveShape::name() const noexcept {
  constexpr std::array names{"all_reduce",     "reduce",     "broadcast", "all_gather",
                             "reduce_scatter", "all_to_all", "barrier"};
  return names[static_cast<std::size_t>(kind)];
}

bool CollectiveShape::reduces() const noexcept {
  return kind == Kind::all_reduce || kind == Kind::reduce || kind == Kind::reduce_scatter;
}

bool CollectiveShape::has_root() const noexcept { return kind == Kind::reduce || kind == Kind::broadcast; }

std::size_t CollectiveShape::input_parts(std::size_t rank) const noexcept {
  if (kind == Kind::barrier || (kind == Kind::broadcast && rank != root)) return 0;
  return kind == Kind::reduce_scatter || kind == Kind::all_to_all ? ranks : 1;
}

std::size_t CollectiveShape::output_parts(std::size_t rank) const noexcept {
  if (kind == Kind::barrier || (kind == Kind::reduce && rank != root)) return 0;
  return kind == Kind::all_gather || kind == Kind::all_to_all ? ranks : 1;
}

std::string describe(ElementType type) {
  constexpr std::array names{"int8",   "int16",  "int32",   "int64",    "uint8",   "uint16",
                             "uint32", "uint64", "float16", "bfloat16", "float32", "float64"};
  if (type.number == Number::none) return text::concat("elements of ", type.bytes, " bytes");
  return names.at(static_cast<std::size_t>(type.number));
}

std::string describe(std::size_t count, ElementType type) { return text::concat(count, ' ', describe(type)); }

std::string describe(const CallSignature& call) {
  const auto& [shape, type, reduction] = call;
  constexpr std::array reductions{"sum", "product", "min", "max", "average"};
  std::string words = shape.name();
  if (shape.reduces()) words += text::concat(" (", reductions.at(static_cast<std::size_t>(reduction)), ')');
  if (shape.kind != Kind::barrier) words += " of " + describe(shape.count, type);
  if (shape.has_root()) words += text::concat(", root ", shape.root);
  return words;
}

std::vector<Move> plan_moves(const CollectiveShape& shape, std::size_t granule) {
  const auto [kind, ranks, root, count] = shape;
  const auto everyone = [&shape](std::size_t first) {
    std::vector<Move::Place> places;
    for (std::size_t rank = 0; rank < shape.ranks; ++rank) places.push_back({rank, first});
    return places;
  };
  const std::size_t slice = divide_up(divide_up(count, ranks), granule) * granule;
  std::vector<Move> moves;
  for (std::size_t rank = 0; rank < ranks; ++rank) {
    const std::size_t first = std::min(count, rank * slice);
    const std::size_t size = std::min(slice, count - first);
    switch (kind) {
      case Kind::all_reduce: moves.push_back({rank, size, everyone(first), everyone(first)}); break;
      case Kind::reduce: moves.push_back({rank, size, everyone(first), {{root, first}}}); break;
      case Kind::broadcast: moves.push_back({rank, size, {{root, first}}, everyone(first)}); break;
      case Kind::all_gather: moves.push_back({rank, count, {{rank, 0}}, everyone(rank * count)}); break;
      case Kind::reduce_scatter: moves.push_back({rank, count, everyone(rank * count), {{rank, 0}}}); break;
      case Kind::all_to_all:
        // Each begins with itself, so that they do not all read one device at once.
        for (std::size_t turn = 0; turn < ranks; ++turn) {
          const std::size_t source = (rank + turn) % ranks;
          moves.push_back({rank, count, {{source, rank * count}}, {{rank, source * count}}});
        }
        break;
      case Kind::barrier: break;
    }
  }
  std::erase_if(moves, [](const Move& move) { return move.count == 0; });
  return moves;
}

std::vector<Move> plan_moves_on_first(const CollectiveShape& shape) {
  // With a granule of the whole, the first slice leaves nothing for the others.
  std::vector<Move> moves = plan_moves(shape, std::max<std::size_t>(shape.count, 1));
  for (Move& move : moves) move.worker = 0;
  return moves;
}

}  // namespace polygpu::detail
