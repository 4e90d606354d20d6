#pragma once

#include <polygpu/buffer.hpp>
#include <polygpu/detail/element_mismatch.hpp>
#include <polygpu/device_group.hpp>

#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace polygpu {

struct PipelineOptions {
  /// The number of input elements in a chunk. By default it is chosen from the free memory, up to 16 MiB.
  std::optional<std::size_t> chunk_size{};
  /// A default chunk size is made a multiple of this, such as the length of a record.
  std::size_t granule = 1;
  /// How many chunks each device of a stage may hold. By default, two more than there are stages.
  std::optional<std::size_t> slots{};
};

/// Tells a stage or a sink which part of the input it has.
struct Chunk {
  std::size_t number;                             ///< Counted from 0.
  std::size_t offset;                             ///< The index of its first element in the whole input.
  std::chrono::steady_clock::time_point read_at;  ///< When it entered the pipeline.
};

struct PipelineReport {
  std::size_t chunk_size = 0;
  std::size_t chunks = 0;
  std::vector<std::vector<std::size_t>> chunks_per_device;  ///< For each stage, in its group's order.
};

namespace detail {

struct PipelineStage {
  DeviceGroup group;
  std::size_t output_element_bytes;
  std::function<std::size_t(std::size_t)> output_size;
  std::function<void(const Stream&, DeviceSpan<std::byte>, DeviceSpan<std::byte>, const Chunk&)> enqueue;
};

struct PipelinePlan {
  PipelineOptions options;
  std::size_t input_element_bytes;
  std::vector<PipelineStage> stages{};
};

PipelineReport run_pipeline(const PipelinePlan& plan,
                            const std::function<std::size_t(PinnedSpan<std::byte>)>& source,
                            const std::function<void(PinnedSpan<std::byte>, const Chunk&)>& sink);
PipelineReport run_pipeline(const PipelinePlan& plan, const Region& input, const Region& output);

}  // namespace detail

/// Streams data through devices in chunks, so that uploads, kernels and downloads overlap and memory stays
/// bounded. It takes elements of type `In`, and gives elements of type `Out` in the same order. Add stages
/// with then().
template <class In, class Out = In>
class Pipeline {
 public:
  explicit Pipeline(PipelineOptions options = {})
    requires std::is_same_v<In, Out>
      : plan_{options, sizeof(In)} {}

  /// Returns a pipeline with one more stage. Each chunk goes to the device of the group that holds the fewest
  /// chunks, where enqueue(stream, input, output, chunk) queues its work. `output_size` gives the size of a
  /// chunk's output from that of its input, and must not shrink as that grows.
  template <class Next = Out, class Enqueue>
  [[nodiscard]] Pipeline<In, Next> then(
      const DeviceGroup& group, Enqueue enqueue,
      std::function<std::size_t(std::size_t)> output_size = std::identity{}) const {
    detail::PipelinePlan longer = plan_;
    longer.stages.push_back({group, sizeof(Next), std::move(output_size),
                             [enqueue](const Stream& stream, DeviceSpan<std::byte> input,
                                       DeviceSpan<std::byte> output, const Chunk& chunk) {
                               enqueue(stream, detail::retype<const Out>(input), detail::retype<Next>(output),
                                       chunk);
                             }});
    return detail::Access::make<Pipeline<In, Next>>(longer);
  }

  /// Runs the pipeline on input of unknown length. `source` fills the start of a chunk and returns how many
  /// elements it wrote; 0 ends the input. It is called on this thread, and only when a slot is free. `sink`
  /// gets each result, on another thread. If `source` throws, the earlier chunks still reach the sink.
  PipelineReport run(const std::function<std::size_t(std::span<In>)>& source,
                     const std::function<void(std::span<const Out>, const Chunk&)>& sink) const {
    return detail::run_pipeline(
        plan_,
        [&](PinnedSpan<std::byte> room) {
          return source(std::span(detail::retype<In>(room).data(), room.size() / sizeof(In)));
        },
        [&](PinnedSpan<std::byte> result, const Chunk& chunk) {
          sink(std::span(detail::retype<const Out>(result).data(), result.size() / sizeof(Out)), chunk);
        });
  }

  /// Runs the pipeline from one host range or pinned buffer to another, which the chunks' outputs must fill
  /// exactly.
  template <detail::Contiguous Input, detail::Contiguous Output>
    requires std::is_same_v<detail::ElementOf<const Input>, const In> &&
             std::is_same_v<detail::ElementOf<Output>, Out>
  PipelineReport run(const Input& input, Output&& output) const {
    return detail::run_pipeline(plan_, detail::region_of(input), detail::region_of(output));
  }

  /// @cond
  // Turns a range of another element type into a short error.
  template <int = 0>
  PipelineReport run(detail::AnyElements<detail::Form::range>,
                     detail::ElementTypesMustMatch<detail::Form::range>) const;
  /// @endcond

 private:
  friend detail::Access;
  explicit Pipeline(detail::PipelinePlan plan) : plan_(std::move(plan)) {}

  detail::PipelinePlan plan_;
};

}  // namespace polygpu
