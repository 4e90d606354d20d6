#include <polygpu/detail/partials.hpp>

#include <utility>

#include "runtime/stream/stream_state.hpp"

namespace polygpu::detail {
namespace {

class PartialsOnStream final : public Partials {
 public:
  PartialsOnStream(DeviceBuffer<std::byte> partials, Fold fold)
      : partials_(std::move(partials)), fold_(std::move(fold)) {}

  [[nodiscard]] const Stream& stream() const override { return partials_.stream(); }

  void deliver(std::span<const Destination> destinations, SourceLocation where) override {
    const StreamAt own(stream(), where);
    if (destinations.size() != 1) {
      Operation("storing a result", own)
          .reject("the result is on one device, but the scalar is on ", destinations.size());
    }
    FoldOperands operands;
    operands.add_source(partials_.used_on(own).data(), partials_.size() / fold_.partial_bytes);
    operands.add_target(prepare_destination(own, destinations[0], fold_));
    fold_.launch(own, operands);
  }

  void wait(SourceLocation where) override { stream().synchronize(where); }

 private:
  DeviceBuffer<std::byte> partials_;
  Fold fold_;
};

}  // namespace

std::unique_ptr<Partials> make_partials(DeviceBuffer<std::byte> partials, Fold fold) {
  return std::make_unique<PartialsOnStream>(std::move(partials), std::move(fold));
}

std::byte* prepare_destination(const StreamAt& stream, const Destination& destination, const Fold& fold) {
  const Operation operation("storing a result", stream);
  const Region& memory = destination.memory;
  if (memory.bytes() != fold.result_bytes)
    operation.reject("the destination must have one element, not ", memory.bytes() / fold.result_bytes);
  if (destination.owner != nullptr && !share_a_queue(*destination.owner, stream.stream))
    operation.reject("the scalar was made for another stream or other devices than the result's");
  use_in_kernel(stream, memory.space, memory.origin, true);
  return memory.data;
}

}  // namespace polygpu::detail
