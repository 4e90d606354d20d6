// The built-in all-reduce.
#include <polygpu/communicator.hpp>
#include <polygpu/copy.hpp>

#include <algorithm>
#include <cmath>

#include "measure.hpp"
#include "random_data.hpp"
#include "raw.hpp"

namespace bench {
namespace {

constexpr std::size_t rank_count = 8;

Measurement all_reduce(const Setting& setting) {
  const std::size_t count = setting.amount(std::size_t{64} << 20);
  pg::Communicator ranks(setting.first(rank_count), {.transport = pg::Transport::portable});
  std::vector<pg::DeviceBuffer<float>> inputs, outputs;
  std::vector<float> sums(count);
  for (std::size_t rank = 0; rank < rank_count; ++rank) {
    inputs.push_back(random_floats(ranks.stream(rank), count, rank + 1));
    outputs.emplace_back(ranks.stream(rank), count);
    std::ranges::transform(sums, to_host(inputs.back()), sums.begin(), std::plus());
  }

  // On a plain stream, which has the whole GPU and not one partition of it.
  pg::NativeStream whole_gpu = nullptr;
  raw::check(POLYGPU_VENDOR(StreamCreateWithFlags)(&whole_gpu, POLYGPU_VENDOR(StreamNonBlocking)));
  Measurement measured = measure(
      {.ours =
           [&] {
             ranks.all_reduce(inputs, outputs);
             ranks.synchronize();
           },
       .baseline =
           [&] {
             for (std::size_t copies = 0; copies < 2 * (rank_count - 1); ++copies)
               raw::copy(outputs[0].data(), inputs[0].data(), count, raw::on_device, whole_gpu);
             raw::synchronize(whole_gpu);
           },
       .spoil =
           [&] {
             for (auto& output : outputs) pg::fill(output.stream(), output, NAN);
             ranks.synchronize();
           },
       .ours_is_right =
           [&] {
             return std::ranges::all_of(outputs, [&](const auto& output) { return to_host(output) == sums; });
           },
       .baseline_is_right = [&] { return are_equal(outputs[0], inputs[0]); }});
  raw::check(POLYGPU_VENDOR(StreamDestroy)(whole_gpu));
  return measured;
}

}  // namespace

std::vector<Row> collective_rows() { return {{"all_reduce", 0.6, all_reduce, rank_count}}; }

}  // namespace bench
