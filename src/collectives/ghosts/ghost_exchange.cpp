// A ghost exchange is an all-to-all with varying counts, between a kernel that packs and one that unpacks.
#include <polygpu/ghost_exchange.hpp>

#include <cstring>
#include <tuple>

#include "collectives/communicator_state.hpp"
#include "collectives/ghosts/ghost_part.hpp"
#include "collectives/operands.hpp"
#include "runtime/device/device_state.hpp"
#include "runtime/memory/regions.hpp"

namespace polygpu {
namespace detail {
namespace {

constexpr const char* ghost_planning = "GhostExchange";

std::vector<Range> ranges_of_all_ranks(const CommunicatorState& ranks, const std::vector<Range>& owned) {
  if (ranks.processes == nullptr) return owned;
  const std::string own(reinterpret_cast<const char*>(owned.data()), sizeof(Range));
  std::vector<Range> all;
  for (const std::string& bytes : ranks.processes->all_gather(ghost_planning, own))
    std::memcpy(&all.emplace_back(), bytes.data(), sizeof(Range));
  return all;
}

/// What each rank asks of the one at `place`.
std::vector<IndexList> requests_to(std::size_t place, const CommunicatorState& ranks,
                                   const std::vector<GhostRequests>& requests) {
  if (ranks.processes != nullptr) return ranks.processes->all_to_all(ghost_planning, requests[0].offsets);
  std::vector<IndexList> asked;
  for (const GhostRequests& of_rank : requests) asked.push_back(of_rank.offsets[place]);
  return asked;
}

std::vector<std::size_t> sizes_of_lists(const std::vector<IndexList>& lists) {
  std::vector<std::size_t> sizes;
  for (const IndexList& list : lists) sizes.push_back(list.size());
  return sizes;
}

}  // namespace

/// What the handles of a GhostExchange point to. It shares the ownership of its communicator, and like that
/// is used by one thread at a time.
class GhostState {
 public:
  GhostState(std::shared_ptr<CommunicatorState> communicator, const std::vector<Range>& owned,
             const std::vector<IndexList>& needed, SourceLocation where);

  void run(Streams streams, GhostDirection direction, const Collective& operands, bool are_joined,
           SourceLocation where);

  [[nodiscard]] const Members& members() const { return ranks_->members; }
  [[nodiscard]] const GhostPart& part(std::size_t place) const {
    static_cast<void>(members().group[place]);  // Throws if there is no such place.
    return parts_[place];
  }

 private:
  void plan(const std::vector<Range>& owned, const std::vector<IndexList>& needed, SourceLocation where);
  /// Checks the operands of one rank.
  [[nodiscard]] GhostPart::Memory memory_of(const Operation& operation, std::size_t place,
                                            GhostDirection direction, const Collective& operands,
                                            bool are_joined) const;
  void send_packed(Exchange& exchange, GhostDirection direction,
                   const std::vector<GhostPart::Memory>& memory);

  std::shared_ptr<CommunicatorState> ranks_;
  std::size_t number_ = 0;  ///< It tells this plan from the communicator's others, in all processes.
  std::vector<GhostPart> parts_;
  Communicator::Counts packed_counts_;   ///< The ghosts that each other rank has of a place's elements.
  Communicator::Counts arrival_counts_;  ///< A place's ghosts, by their owners.
  RecentValues<std::tuple<GhostDirection, ElementType, bool>, std::string> descriptions_;
};

GhostState::GhostState(std::shared_ptr<CommunicatorState> communicator, const std::vector<Range>& owned,
                       const std::vector<IndexList>& needed, SourceLocation where)
    : ranks_(std::move(communicator)) {
  ranks_->abandon_on_failure({}, [&] { plan(owned, needed, where); });
}

void GhostState::plan(const std::vector<Range>& owned, const std::vector<IndexList>& needed,
                      SourceLocation where) {
  ranks_->check_and_agree(ghost_planning, [&] {
    check_one_for_each_device(ghost_planning, "a range", members(), owned.size());
    check_one_for_each_device(ghost_planning, "a list of indices", members(), needed.size());
  });
  const Owners owners(ranges_of_all_ranks(*ranks_, owned));  // It throws in all processes or in none.
  std::vector<GhostRequests> requests;
  ranks_->check_and_agree(ghost_planning, [&] {
    for (std::size_t place = 0; place < needed.size(); ++place)
      requests.push_back(plan_requests(owners, members().first_rank + place, needed[place]));
  });
  number_ = ++ranks_->ghost_exchanges_made;

  parts_.reserve(requests.size());
  for (std::size_t place = 0; place < requests.size(); ++place) {
    const std::vector<IndexList> asked = requests_to(place, *ranks_, requests);
    packed_counts_.push_back(sizes_of_lists(asked));
    arrival_counts_.push_back(sizes_of_lists(requests[place].offsets));
    IndexList packed;
    for (const IndexList& offsets : asked) packed.insert(packed.end(), offsets.begin(), offsets.end());
    const Stream idle(members().group[place]);  // so as not to wait for the caller's work
    parts_.emplace_back(StreamAt(idle, where), owned[place].size(), needed[place].size(), packed,
                        requests[place].ghost_of_arrival);
  }
}

GhostPart::Memory GhostState::memory_of(const Operation& operation, std::size_t place,
                                        GhostDirection direction, const Collective& operands,
                                        bool are_joined) const {
  const ElementType type = operands.type;
  const GhostPart& own = parts_[place];
  const auto checked = [&](const char* role, const Region& operand, std::size_t needed) {
    check_device_of_operand(operation, role, operand);
    if (const std::size_t size = operand.bytes() / type.bytes; size != needed) {
      operation.reject("rank ", members().first_rank + place, "'s ", role, " has ", size,
                       " elements but needs ", needed);
    }
    return operand;
  };
  if (are_joined) {
    const Region whole = checked("operand with owned elements and ghosts", operands.inputs[place],
                                 own.owned_size + own.ghost_size);
    return {type, elements_of(whole, type, 0, own.owned_size),
            elements_of(whole, type, own.owned_size, own.ghost_size)};
  }
  const bool is_update = direction == GhostDirection::to_ghosts;
  const GhostPart::Memory memory{
      type,
      checked("operand of owned elements", (is_update ? operands.inputs : operands.outputs)[place],
              own.owned_size),
      checked("operand of ghosts", (is_update ? operands.outputs : operands.inputs)[place], own.ghost_size)};
  if (overlap(memory.owned, memory.ghosts)) operation.reject("the owned elements and the ghosts overlap");
  return memory;
}

void GhostState::send_packed(Exchange& exchange, GhostDirection direction,
                             const std::vector<GhostPart::Memory>& memory) {
  std::vector<Region> packed;
  std::vector<Region> arrivals;
  for (const GhostPart::Memory& of_place : memory) {
    packed.push_back(of_place.packed);
    arrivals.push_back(of_place.arrivals);
  }
  const PartedOperands at_owners{packed, packed_counts_};
  const PartedOperands at_ghosts{arrivals, arrival_counts_};
  const bool is_update = direction == GhostDirection::to_ghosts;
  add_parts(exchange, members(), memory[0].type, is_update ? at_owners : at_ghosts,
            is_update ? at_ghosts : at_owners);
  ranks_->queue(exchange);
}

void GhostState::run(Streams streams, GhostDirection direction, const Collective& operands, bool are_joined,
                     SourceLocation where) {
  const bool is_update = direction == GhostDirection::to_ghosts;
  const char* name = is_update ? "GhostExchange::update" : "GhostExchange::add_to_owners";
  ranks_->abandon_on_failure(streams, [&] {
    const bool is_captured = ranks_->check_capture(name, streams, ranks_->engine(), where);
    const std::string& description = descriptions_.find_or_make({direction, operands.type, is_captured}, [&] {
      return text::concat(name, " of ", describe(operands.type), " by plan ", number_,
                          describe_capture(is_captured));
    });
    std::vector<GhostPart::Memory> memory;
    memory.reserve(parts_.size());
    ranks_->check_and_agree(description, [&] {
      check_one_for_each_device(name, "an operand", members(), operands.inputs.size());
      check_one_for_each_device(name, "an operand", members(), operands.outputs.size());
      for (std::size_t place = 0; place < parts_.size(); ++place)
        memory.push_back(memory_of({name, {streams[place], where}}, place, direction, operands, are_joined));
    });

    for (std::size_t place = 0; place < parts_.size(); ++place) {
      const StreamAt stream(streams[place], where);
      for (const Region* operand : {&memory[place].owned, &memory[place].ghosts})
        note_use({name, stream}, operand->origin.block, state_of(stream.stream));
      parts_[place].find_scratch(stream, memory[place]);
      if (is_update) {
        parts_[place].pack_owned(stream, memory[place]);
      } else {
        parts_[place].pack_ghosts(stream, memory[place]);
      }
    }
    Exchange exchange{.name = name, .streams = streams, .involves_all_ranks = true, .where = where};
    send_packed(exchange, direction, memory);
    for (std::size_t place = 0; place < parts_.size(); ++place) {
      if (is_update) {
        parts_[place].unpack_ghosts({streams[place], where}, memory[place]);
      } else {
        parts_[place].add_to_owned({streams[place], where}, memory[place]);
      }
    }
  });
}

}  // namespace detail

GhostExchange::GhostExchange(const Communicator& ranks, const std::vector<Range>& owned,
                             const std::vector<std::vector<std::size_t>>& needed, SourceLocation where)
    : state_(std::make_shared<detail::GhostState>(detail::state_of(ranks).shared_from_this(), owned, needed,
                                                  where)) {
  for (std::size_t place = 0; place < ranks.group().size(); ++place) streams_.push_back(ranks.stream(place));
}

GhostExchange::GhostExchange(std::shared_ptr<detail::GhostState> state, std::vector<Stream> streams) noexcept
    : state_(std::move(state)), streams_(std::move(streams)) {}

detail::GhostState& GhostExchange::state() const {
  if (!state_) detail::reject("the ghost exchange was moved from");
  return *state_;
}

GhostExchange GhostExchange::on(std::vector<Stream> streams, SourceLocation where) const {
  detail::check_streams("GhostExchange::on", state().members(), streams, where);
  return {state_, std::move(streams)};
}

std::size_t GhostExchange::owned_size(std::size_t place) const { return state().part(place).owned_size; }

std::size_t GhostExchange::ghost_size(std::size_t place) const { return state().part(place).ghost_size; }

void GhostExchange::run(Direction direction, const detail::Collective& operands, bool are_joined,
                        SourceLocation where) {
  state().run(streams_, direction, operands, are_joined, where);
}

}  // namespace polygpu
