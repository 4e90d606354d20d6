// Collectives within a process. Those across processes are in mpi.cpp.
#include <utility>

#include "release.hpp"

namespace release {
namespace {

using Buffers = std::vector<pg::DeviceBuffer<int>>;

/// Element i of rank r is 10 (r + 1) + i.
Buffers numbered(const pg::Communicator& ranks, std::size_t size) {
  Buffers buffers;
  for (std::size_t place = 0; place < ranks.size(); ++place) {
    Ints values;
    for (std::size_t i = 0; i < size; ++i) values.push_back(static_cast<int>(10 * (place + 1) + i));
    buffers.push_back(upload(ranks.stream(place), values));
  }
  return buffers;
}

void use_reductions(pg::Communicator& ranks) {
  using enum pg::Reduction;
  const bool is_pair = ranks.size() == 2;
  const pg::SourceLocation where = pg::SourceLocation::current();
  const Buffers inputs = numbered(ranks, 1), parts = numbered(ranks, ranks.size());
  Buffers outputs = numbered(ranks, 1);
  const auto last_holds = [&](int of_two, int of_one) {
    return download(outputs.back()) == Ints{is_pair ? of_two : of_one};
  };

  for (const auto& [reduction, result] :
       {std::pair{sum, 30}, {product, 200}, {min, 10}, {max, 20}, {average, 15}}) {
    ranks.all_reduce(inputs, outputs, reduction, where);
    EXPECT(last_holds(result, 10));
  }
  ranks.all_reduce(inputs, outputs);
  EXPECT(last_holds(30, 10));
  ranks.all_reduce(outputs);
  EXPECT(last_holds(60, 10));
  ranks.all_reduce(outputs, product, where);
  EXPECT(last_holds(3600, 10));

  ranks.reduce(inputs, outputs, ranks.size() - 1);
  EXPECT(last_holds(30, 10));
  ranks.reduce(inputs, outputs, 0, max, where);
  EXPECT(last_holds(30, 10));
  ranks.reduce_scatter(parts, outputs);
  EXPECT(last_holds(32, 10));
  ranks.reduce_scatter(parts, outputs, min, where);
  EXPECT(last_holds(11, 10));
}

void use_exchanges(pg::Communicator& ranks) {
  const bool is_pair = ranks.size() == 2;
  const std::size_t last = ranks.size() - 1;
  const pg::SourceLocation where = pg::SourceLocation::current();
  const Buffers inputs = numbered(ranks, 1), parts = numbered(ranks, ranks.size());
  Buffers outputs = numbered(ranks, 1), wholes = numbered(ranks, ranks.size());

  ranks.broadcast(outputs, last);
  EXPECT(download(outputs[0]) == download(inputs[last]));
  ranks.broadcast(inputs, outputs, 0);
  ranks.broadcast(inputs, outputs, 0, where);
  ranks.broadcast(outputs, 0, where);
  EXPECT(download(outputs[last]) == Ints{10});
  ranks.all_gather(inputs, wholes);
  ranks.all_gather(inputs, wholes, where);
  EXPECT(download(wholes[last]) == (is_pair ? Ints{10, 20} : Ints{10}));
  ranks.all_to_all(parts, wholes);
  ranks.all_to_all(parts, wholes, where);
  EXPECT(download(wholes[last]) == (is_pair ? Ints{11, 21} : Ints{10}));

  for (auto& output : outputs) pg::fill(output.stream(), output, 0);
  ranks.send_and_receive({pg::Send(inputs[0], last)}, {pg::Receive(outputs[last], 0)});
  ranks.send_and_receive({}, {}, where);
  EXPECT(download(outputs[last]) == Ints{10});
  pg::fill(ranks.stream(0), outputs[0], 0);
  ranks.send(inputs[last], 0);
  ranks.receive(outputs[0], last);
  EXPECT(download(outputs[0]) == download(inputs[last]));
  ranks.send(inputs[last], 0, where);
  ranks.receive(outputs[0], last, where);

  ranks.barrier();
  ranks.barrier(where);
  ranks.synchronize();
  ranks.synchronize(where);
  ranks.synchronize(120s, where);
  EXPECT(ranks.stream().is_idle());
}

void use_transports(pg::Device device) {
  EXPECT(pg::CommunicatorOptions{}.transport == pg::Transport::automatic);
  EXPECT(pg::CommunicatorOptions{}.timeout == 10min);
  const auto refusal = error_kind_of([&] {
    const pg::Communicator vendors({device}, {pg::Transport::vendor});
    EXPECT(vendors.transport() == pg::Transport::vendor);
    EXPECT(vendors.transport_name() == "NCCL" || vendors.transport_name() == "RCCL");
  });
  EXPECT(!refusal || refusal == pg::ErrorKind::unsupported);

  pg::Communicator alone({device}, {pg::Transport::portable, 120s});
  EXPECT(alone.transport() == pg::Transport::portable && alone.transport_name() == "built-in");
  auto values = upload(alone.stream(), Ints{5});
  alone.all_reduce(values);
  EXPECT(download(values) == Ints{5});

  // Unlike a stream's, a communicator's timeout is for good.
  const pg::Stream stream = alone.stream();
  {
    const Gate gate(stream);
    EXPECT_ERROR(timeout, alone.synchronize(10ms));
  }
  stream.synchronize();
  EXPECT_ERROR(timeout, alone.barrier());
}

}  // namespace

void use_collectives(const pg::DeviceGroup& group) {
  pg::Communicator first(group);
  pg::Communicator ranks(std::move(first));
  EXPECT(ranks.size() == group.size() && ranks.group()[0] == group[0]);
  EXPECT(ranks.rank() == 0 && ranks.rank(group.size() - 1) == group.size() - 1);
  EXPECT(ranks.stream().device() == group[0] && ranks.stream(group.size() - 1).device() == last_of(group));
  EXPECT(ranks.transport() != pg::Transport::automatic && !ranks.transport_reason().empty());
  use_reductions(ranks);
  first = std::move(ranks);
  use_exchanges(first);
  use_transports(group[0]);
}

}  // namespace release
