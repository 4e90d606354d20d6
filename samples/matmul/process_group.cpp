#include "process_group.hpp"

#include <polygpu/buffer.hpp>
#include <polygpu/copy.hpp>

#include <algorithm>
#include <array>
#include <fstream>
#include <vector>

namespace pg = polygpu;

namespace {

/// Every rank's value, by rank. A communicator moves device memory, so they pass through the device.
template <class T>
std::vector<T> gather_from_all(pg::Communicator& ranks, const T& own) {
  pg::DeviceBuffer<T> on_device(ranks.stream(), ranks.size());
  const auto own_place = on_device.subspan(ranks.rank(), 1);
  pg::copy(ranks.stream(), std::array{own}, own_place);
  ranks.all_gather(own_place, on_device);
  ranks.synchronize();
  std::vector<T> all(ranks.size());
  pg::copy(ranks.stream(), on_device, all);
  return all;
}

/// A DeviceLine without pointers, so that it can be sent as bytes.
struct PackedLine {
  using Text = std::array<char, 128>;  ///< Ends in a zero; what is longer is cut off.

  int index;
  Text name{};
  Text kernel{};
  std::size_t rows, columns;
  std::size_t memory_bytes, uploaded_bytes, bytes_from_peers;
  std::size_t tile_products, split_tile_products;
};

PackedLine pack(const Outcome::DeviceLine& line) {
  const auto& work = line.work;
  PackedLine packed{.index = line.index,
                    .rows = work.rows,
                    .columns = work.columns,
                    .memory_bytes = work.memory_bytes,
                    .uploaded_bytes = work.uploaded_bytes,
                    .bytes_from_peers = work.bytes_from_peers,
                    .tile_products = work.tile_products,
                    .split_tile_products = work.split_tile_products};
  line.name.copy(packed.name.data(), packed.name.size() - 1);
  work.kernel.copy(packed.kernel.data(), packed.kernel.size() - 1);
  return packed;
}

Outcome::DeviceLine unpack(const PackedLine& packed) {
  const pg::MatmulReport::DeviceWork work{.rows = packed.rows,
                                          .kernel = packed.kernel.data(),
                                          .memory_bytes = packed.memory_bytes,
                                          .uploaded_bytes = packed.uploaded_bytes,
                                          .bytes_from_peers = packed.bytes_from_peers,
                                          .tile_products = packed.tile_products,
                                          .split_tile_products = packed.split_tile_products};
  return {.index = packed.index, .name = packed.name.data(), .work = {work, packed.columns}};
}

/// Not getrusage(), which also counts the program that started this one.
std::size_t peak_resident_bytes() {
  std::ifstream status("/proc/self/status");
  std::size_t kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kibibytes;
  }
  return kibibytes * 1024;
}

}  // namespace

ProcessGroup::ProcessGroup(const Program& program, pg::Communicator* ranks, std::size_t rows,
                           std::size_t columns, const pg::Distribution& distribution)
    : ranks_(ranks),
      group_(ranks != nullptr ? ranks->group() : program.group()),
      rows_(rows),
      columns_(columns) {
  if (program.was_given("--weights"))
    require_weight_for_each(distribution, ranks != nullptr ? ranks->size() : group_.size());
  if (ranks == nullptr) {
    own_ = {pg::Distribution::block().split(rows, 1)[0], {0, columns}};
    return;
  }
  // Those two options deal whole rows out to the ranks.
  const bool divides_rows = program.was_given("--weights") || program.was_given("--distribution");
  grid_ = divides_rows ? pg::ProcessGrid{ranks->size(), 1}
                       : pg::ProcessGrid::for_product(rows, columns, ranks->size());
  own_.rows = distribution.split(rows, grid_.rows)[ranks->rank() / grid_.columns];
  const pg::Share own_columns =
      pg::Distribution::block().split(columns, grid_.columns)[ranks->rank() % grid_.columns];
  if (!own_columns.empty()) own_.columns = own_columns.ranges()[0];
}

double ProcessGroup::largest_of_all_ranks(double own) const {
  return ranks_ == nullptr ? own : std::ranges::max(gather_from_all(*ranks_, own));
}

void ProcessGroup::describe_work(const pg::BlockMatmulReport& own, Outcome& outcome) const {
  const auto most_bytes = [&](std::size_t bytes) {
    return static_cast<std::size_t>(largest_of_all_ranks(static_cast<double>(bytes)));
  };
  outcome.grid = grid_;
  outcome.block_bytes = most_bytes(own.host_bytes);
  outcome.peak_resident_bytes = most_bytes(peak_resident_bytes());
  for (std::size_t place = 0; place < group_.size(); ++place)
    outcome.devices.push_back({.index = group_[place].index(),
                               .name = group_[place].properties().name,
                               .work = own.devices[place]});
  if (ranks_ == nullptr) return;
  const std::vector<PackedLine> all = gather_from_all(*ranks_, pack(outcome.devices.at(0)));
  outcome.devices.clear();
  for (const PackedLine& line : all) outcome.devices.push_back(unpack(line));
}
