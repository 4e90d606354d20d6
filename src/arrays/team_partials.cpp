// Combines the partial results of all ranks. Every rank gets the same bits.
#include <polygpu/detail/team.hpp>

#include <utility>

#include "runtime/stream/stream_state.hpp"
#include "support/errors.hpp"

namespace polygpu::detail {
namespace {

/// One block reads so many in about the time of a launch. More are first combined where they are.
constexpr std::size_t max_partials_read_by_one_device = 8192;

class PartialsOfTeam final : public Partials {
 public:
  PartialsOfTeam(std::shared_ptr<Team> team, std::vector<DeviceBuffer<std::byte>> partials, Fold fold)
      : team_(std::move(team)), partials_(std::move(partials)), fold_(std::move(fold)) {}

  [[nodiscard]] const Stream& stream() const override { return team_->streams[0]; }

  void deliver(std::span<const Destination> destinations, SourceLocation where) override {
    if (destinations[0].owner != nullptr && destinations.size() != team_->places())
      reject("storing a result: it is on ", team_->places(), " devices, but the scalar is on ",
             destinations.size());
    std::vector<std::byte*> targets;
    for (const Destination& destination : destinations)
      targets.push_back(prepare_destination({team_->streams[targets.size()], where}, destination, fold_));
    if (team_->ranks <= FoldOperands::max_devices && team_->is_direct()) return fold_directly(targets, where);
    fold_through_communicator(targets, where);
  }

  void wait(SourceLocation /*where*/) override { team_->synchronize(); }

 private:
  void add_source(FoldOperands& operands, const DeviceBuffer<std::byte>& partials) const {
    operands.add_source(partials.used_on({partials.stream(), {}}).data(),
                        partials.size() / fold_.partial_bytes);
  }

  /// Returns one partial result for each place.
  [[nodiscard]] std::vector<DeviceBuffer<std::byte>> fold_locally(SourceLocation where) const {
    std::vector<DeviceBuffer<std::byte>> totals;
    for (const DeviceBuffer<std::byte>& partials : partials_) {
      const StreamAt own(partials.stream(), where);
      FoldOperands operands{.is_final = false};
      add_source(operands, partials);
      operands.add_target(totals.emplace_back(own, fold_.partial_bytes).data());
      fold_.launch(own, operands);
    }
    return totals;
  }

  /// Kernels read all devices' partial results where they are.
  void fold_directly(const std::vector<std::byte*>& targets, SourceLocation where) const {
    std::size_t count = 0;
    for (const DeviceBuffer<std::byte>& partials : partials_) count += partials.size() / fold_.partial_bytes;
    std::vector<DeviceBuffer<std::byte>> totals;
    if (team_->ranks > 1 && count > max_partials_read_by_one_device) totals = fold_locally(where);
    FoldOperands operands;
    for (const DeviceBuffer<std::byte>& partials : totals.empty() ? partials_ : totals)
      add_source(operands, partials);
    const auto fold_at = [&](std::size_t place, std::span<std::byte* const> its_targets) {
      FoldOperands own = operands;
      for (std::byte* target : its_targets) own.add_target(target);
      for (std::size_t other = 0; other < team_->places(); ++other)
        team_->reach(place, other, its_targets.size() > 1);
      fold_.launch({team_->streams[place], where}, own);
    };
    // One launch that writes to all devices costs the host least.
    if (!state_of(stream()).is_capturing()) return team_->on_first_stream([&] { fold_at(0, targets); });
    // In a graph, launches cost it nothing, and a fold on each device saves the second join. The graph holds
    // the partial results until it has ended.
    team_->join_all();
    for (std::size_t place = 0; place < targets.size(); ++place) fold_at(place, {&targets[place], 1});
  }

  /// The operation is the user's, so the communicator only gathers, and each rank combines.
  void fold_through_communicator(const std::vector<std::byte*>& targets, SourceLocation where) const {
    std::vector<DeviceBuffer<std::byte>> gathered;
    for (const Stream& own : team_->streams)
      gathered.emplace_back(StreamAt(own, where), team_->ranks * fold_.partial_bytes);
    team_->communicator().all_gather(fold_locally(where), gathered, where);
    for (std::size_t place = 0; place < targets.size(); ++place) {
      FoldOperands operands;
      add_source(operands, gathered[place]);
      operands.add_target(targets[place]);
      fold_.launch({team_->streams[place], where}, operands);
    }
  }

  std::shared_ptr<Team> team_;
  std::vector<DeviceBuffer<std::byte>> partials_;
  Fold fold_;
};

}  // namespace

std::unique_ptr<Partials> make_partials(std::shared_ptr<Team> team,
                                        std::vector<DeviceBuffer<std::byte>> partials, Fold fold) {
  return std::make_unique<PartialsOfTeam>(std::move(team), std::move(partials), std::move(fold));
}

}  // namespace polygpu::detail
