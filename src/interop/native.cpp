#include <polygpu/detail/native.hpp>

#include "runtime/device/device_state.hpp"
#include "runtime/stream/event_state.hpp"
#include "runtime/stream/stream_state.hpp"
#include "support/log.hpp"
#include "support/process.hpp"

namespace polygpu {

int native_ordinal(Device device) noexcept { return static_cast<int>(detail::state_of(device).gpu.ordinal); }

Device device_of_ordinal(int ordinal) {
  static_cast<void>(Device::at(0));  // Throws, with the reason, if there is no device at all.
  for (const Device device : discover().devices) {
    if (native_ordinal(device) == ordinal) return device;
  }
  detail::reject("the runtime has no GPU ", ordinal);
}

namespace detail {

void* native_handle(const Stream& stream) noexcept { return state_of(stream).expose(); }

// It counts as recorded from here on, since the user may record it through the vendor without our knowing.
void* native_handle(const Event& event) {
  state_of(event).is_recorded = true;
  backend::expose(state_of(event).handle);
  return state_of(event).handle;
}

// Memory pools keep pointing to a StreamState after the user may have destroyed their stream. So this leases
// one of our streams and swaps the user's handle into it. When the last Stream goes, our own handle is
// swapped back.
Stream wrap_stream(Device device, void* stream, Ownership ownership) {
  const Call call("taking a vendor's stream", state_of(device));
  if (ownership == Ownership::adopted && stream == nullptr)
    call.reject("the default stream can only be borrowed");
  const Stream leased(device);
  backend::Stream own = state_of(leased).handle;
  state_of(leased).continue_on(call, static_cast<backend::Stream>(stream));
  const auto restore_own_handle = [leased, own, ownership](StreamState* state) {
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
  return Access::make<Stream>(std::shared_ptr<StreamState>(&state_of(leased), restore_own_handle));
}

Event wrap_event(Device device, void* event, Timing timing, Ownership ownership) {
  if (event == nullptr) reject("the vendor's event is null");
  return Access::make<Event>(new EventState(state_of(device), timing, static_cast<backend::Event>(event),
                                            ownership == Ownership::borrowed));
}

}  // namespace detail
}  // namespace polygpu
