#include "compat/nccl/groups.hpp"

#include <algorithm>
#include <cstdio>
#include <set>

#include "compat/nccl/exchange.hpp"
#include "compat/nccl/refusal.hpp"

namespace polygpu::port::nccl {
namespace {

/// A group's operations on one stream. The device tells the default streams apart.
struct Launch {
  int device;
  cudaStream_t stream;
  std::vector<Operation> operations{};
};

struct Group {
  int depth = 0;
  ncclResult_t first_refusal = ncclSuccess;
  std::vector<std::unique_ptr<Joining>> joinings;
  std::vector<std::pair<Operation, cudaStream_t>> operations;
};

thread_local Group open_group;

/// Numbers the operations in the order of their calls.
std::vector<Launch> launches_of(Group& group) {
  std::vector<Launch> launches;
  for (auto& entry : group.operations) {
    Operation& operation = entry.first;
    const Launch place{operation.communicator->device, entry.second};
    auto launch = std::ranges::find_if(launches, [&](const Launch& one) {
      return one.device == place.device && one.stream == place.stream;
    });
    if (launch == launches.end()) launch = launches.insert(launch, place);
    operation.take_number();
    launch->operations.push_back(std::move(operation));
  }
  return launches;
}

/// A group's operations run at once, so on a GPU one that reads another's output gets old or new values.
void warn_of_dependence(const std::vector<Operation>& operations) {
  static std::atomic<bool> has_warned = false;
  for (const Operation& reader : operations) {
    for (const Operation& writer : operations) {
      if (&reader == &writer || !reader.reads_output_of(writer) || has_warned.exchange(true)) continue;
      std::fprintf(
          stderr,
          "polygpu: NCCL: rank %d's %s reads what its %s writes, but nothing orders the calls of one group\n",
          reader.communicator->rank, to_text(reader.call).c_str(), to_text(writer.call).c_str());
    }
  }
}

void queue_launch(const Launch& launch) {
  const std::vector<Operation>& operations = launch.operations;
  warn_of_dependence(operations);
  sim::LibraryWork work{operations.size() == 1 ? name_of(operations.front().call.routine) : "ncclGroupEnd",
                        {},
                        [operations] { exchange(operations); }};
  work.only_moves =
      std::ranges::none_of(operations, [](const Operation& operation) { return operation.call.reduces(); });
  for (const Operation& operation : operations)
    std::ranges::move(operation.operands(), std::back_inserter(work.operands));

  const OnDevice on_device(launch.device);
  check(sim::enqueue(launch.stream, std::move(work)));
  std::set<Communicator*> communicators;
  for (const Operation& operation : operations) communicators.insert(operation.communicator.get());
  for (Communicator* communicator : communicators) communicator->note_queued(launch.stream);
}

void run_unless_in_group() {
  if (open_group.depth > 0) return;
  Group group = std::exchange(open_group, {});
  if (group.first_refusal != ncclSuccess) refuse(group.first_refusal, "a call in the group was refused");
  join_all(std::move(group.joinings));
  for (const Launch& launch : launches_of(group)) queue_launch(launch);
}

}  // namespace

void start_group() { ++open_group.depth; }

void end_group() {
  if (open_group.depth == 0) refuse(ncclInvalidUsage, "no group has been started");
  --open_group.depth;
  run_unless_in_group();
}

void add_to_group(Operation operation, cudaStream_t stream) {
  open_group.operations.emplace_back(std::move(operation), stream);
  run_unless_in_group();
}

void add_to_group(std::unique_ptr<Joining> joining) {
  open_group.joinings.push_back(std::move(joining));
  run_unless_in_group();
}

void spoil_group(ncclResult_t result) {
  if (open_group.depth > 0 && open_group.first_refusal == ncclSuccess) open_group.first_refusal = result;
}

}  // namespace polygpu::port::nccl
