// The built-in all-reduce.
#include <polygpu/communicator.hpp>
#include <polygpu/copy.hpp>
#include <polygpu/device_guard.hpp>

#include <algorithm>

#include "random_data.hpp"
#include "raw.hpp"
#include "row.hpp"

namespace bench {
namespace {

constexpr std::size_t rank_count = 8;

/// The all-reduce reads each input once and writes each output once. So does the baseline, which copies each
/// rank's input to its output.
Measurement all_reduce(const Setting& setting) {
  const std::size_t count = setting.amount(256 * mebibyte / sizeof(float));
  const pg::DeviceGroup group = setting.first(rank_count);
  pg::Communicator ranks(group, {.transport = pg::Transport::portable});
  std::vector<pg::DeviceBuffer<float>> inputs, outputs;
  std::vector<float> sums(count);
  for (std::size_t rank = 0; rank < rank_count; ++rank) {
    inputs.push_back(random_floats(ranks.stream(rank), count, rank + 1));
    outputs.emplace_back(ranks.stream(rank), count);
    std::ranges::transform(sums, to_host(inputs.back()), sums.begin(), std::plus());
  }
  const auto ours = [&] {
    ranks.all_reduce(inputs, outputs);
    ranks.synchronize();
  };

  const auto copy_on_streams_of_ranks = [&] {
    for (std::size_t rank = 0; rank < rank_count; ++rank) {
      const pg::DeviceGuard guard(group[rank]);
      raw::copy(outputs[rank].data(), inputs[rank].data(), count, raw::on_device,
                pg::native_handle(ranks.stream(rank)));
    }
    for (std::size_t rank = 0; rank < rank_count; ++rank)
      raw::synchronize(pg::native_handle(ranks.stream(rank)));
  };
  std::vector<Variant> variants{{"stream_per_rank", copy_on_streams_of_ranks}};
  // A plain stream has the whole GPU, and not one partition of it.
  pg::NativeStream whole_gpu = nullptr;
  raw::check(POLYGPU_VENDOR(StreamCreateWithFlags)(&whole_gpu, POLYGPU_VENDOR(StreamNonBlocking)));
  const pg::Stream owner = pg::adopt(group.primary(), whole_gpu);
  const auto copy_on_whole_gpu = [&] {
    for (std::size_t rank = 0; rank < rank_count; ++rank)
      raw::copy(outputs[rank].data(), inputs[rank].data(), count, raw::on_device, whole_gpu);
    raw::synchronize(whole_gpu);
  };
  if (pg::native_ordinal(group[0]) == pg::native_ordinal(group[rank_count - 1]))
    variants.push_back({"one_stream_on_whole_gpu", copy_on_whole_gpu});

  const auto spoil_outputs = [&] { std::ranges::for_each(outputs, spoil); };
  const auto are_sums = [&] {
    return std::ranges::all_of(outputs, [&](const auto& output) { return to_host(output) == sums; });
  };
  const auto are_copies = [&] { return std::ranges::equal(outputs, inputs, are_equal); };
  return measure_against_fastest({ours, {spoil_outputs, are_sums}}, variants, {spoil_outputs, are_copies},
                                 {.rounds = 61});
}

}  // namespace

std::vector<Row> collective_rows() { return {{"all_reduce", 0.9, all_reduce, rank_count}}; }

}  // namespace bench
