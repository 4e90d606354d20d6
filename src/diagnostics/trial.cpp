#include "diagnostics/trial.hpp"

#include <polygpu/copy.hpp>
#include <polygpu/detail/test_kernels.hpp>
#include <polygpu/launch_shape.hpp>
#include <polygpu/link.hpp>

#include "runtime/stream/stream_state.hpp"
#include "support/deadline.hpp"

namespace polygpu::detail {
namespace {

std::string trial_side_name(std::optional<Device> side) {
  return side ? text::concat("device ", side->index()) : "the host";
}

// NOLINTNEXTLINE(bugprone-unchecked-optional-access): one side is a device
Device either_device(std::optional<Device> one, std::optional<Device> other) { return one ? *one : *other; }

}  // namespace

Trial::Side::Side(std::optional<Device> own, Device other, std::size_t words)
    : stream(own.value_or(other)),
      on_device({stream, {}}, own ? words : 0),
      pinned({stream, {}}, own ? 0 : words),
      memory(own ? region_of(on_device) : region_of(pinned)) {}

Trial::Trial(std::optional<Device> from, std::optional<Device> to, std::size_t bytes,
             std::chrono::nanoseconds timeout)
    : name_("a copy from " + trial_side_name(from) + " to " + trial_side_name(to)),
      timeout_(usable_timeout(timeout)),
      words_(divide_up(bytes, sizeof(std::uint32_t))),
      source_(from, either_device(from, to), words_),
      target_(to, either_device(from, to), words_) {
  if (from && to) probe_link(*from, *to);
}

void Trial::wait_or_abandon(const Stream& stream) const {
  if (poll_for(timeout_, [&] { return stream.is_idle({}); })) return;
  state_of(stream).abandon();
  throw Error(ErrorKind::timeout, text::concat(name_, " did not finish within ", format_duration(timeout_),
                                               "; suspect ACS or the IOMMU"));
}

void Trial::prepare() {
  seed_ += 2;  // Each round takes two new seeds, so that no word of the target starts out right.
  write_pattern(source_.stream, source_.words(), words_, {.seed = seed_});
  write_pattern(target_.stream, target_.words(), words_, {.seed = seed_ + 1});
  wait_or_abandon(source_.stream);
  wait_or_abandon(target_.stream);
}

void Trial::start() const { copy({source_.stream, {}}, source_.memory, target_.memory); }

void Trial::verify() {
  finish();
  const StreamAt stream(target_.stream, {});
  DeviceBuffer<Mismatches> tally(stream, 1);
  PinnedBuffer<Mismatches> answer(stream, 1);
  fill(stream, tally, Mismatches{});
  check_pattern(target_.stream, target_.words(), words_, {.seed = seed_}, tally.data());
  copy(stream, tally, answer);
  wait_or_abandon(target_.stream);
  if (answer[0].words != 0)
    throw Error(ErrorKind::vendor, name_ + " delivered corrupt data; suspect the IOMMU or ACS");
}

}  // namespace polygpu::detail
