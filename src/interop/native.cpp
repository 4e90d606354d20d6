#include <polygpu/detail/native.hpp>

#include "runtime/device/device_state.hpp"
#include "runtime/stream/event_state.hpp"
#include "runtime/stream/stream_state.hpp"
#include "support/log.hpp"
#include "support/process.hpp"

namespace polygpu {

int native_ordinal(Device device) noexcept { return static_cast<int>(detail::state_of(device).gpu.ordinal); }

Device device_of_ordinal(int ordinal) {
  static_cast<void>(Device::at(0));
  for (const Device device : discover().devices) {
    if (native_ordinal(device) == ordinal) return device;
  }
  detail::reject("the runtime has no GPU ", ordinal);
}

namespace detail {

void* native_handle(const Stream& stream) noexcept { return state_of(stream).handle; }

// From here on the vendor may record it without our knowing.
void* native_handle(const Event& event) {
  state_of(event).is_recorded = true;
  return state_of(event).handle;
}

// Pools go on naming a stream after the user may have destroyed theirs, so one of ours lends its name to it
// and takes over afterwards.
Stream wrap_stream(Device device, void* stream, Ownership ownership) {
  const Call call("taking a vendor's stream", state_of(device));
  if (ownership == Ownership::adopted && stream == nullptr)
    call.reject("the default stream can only be borrowed");
  const Stream lender(device);
  backend::Stream own = state_of(lender).handle;
  state_of(lender).continue_on(call, static_cast<backend::Stream>(stream));
  const auto take_over = [lender, own, ownership](StreamState* state) {
    try {
      if (!is_process_intact()) return;
      const Call giving_back("giving a stream back", state->device);
      backend::Stream theirs = state->handle;
      state->continue_on(giving_back, own);
      if (ownership == Ownership::adopted) giving_back.check(backend::destroy(theirs));
    } catch (const Error& error) {
      log(LogLevel::warn, error.what());
      state->handle = own;
    }
  };
  return Access::make<Stream>(std::shared_ptr<StreamState>(&state_of(lender), take_over));
}

Event wrap_event(Device device, void* event, Timing timing, Ownership ownership) {
  if (event == nullptr) reject("the vendor's event is null");
  return Access::make<Event>(new EventState(state_of(device), timing, static_cast<backend::Event>(event),
                                            ownership == Ownership::borrowed));
}

}  // namespace detail
}  // namespace polygpu
