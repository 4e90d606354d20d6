// Behind <polygpu/native.hpp>, which this file cannot include without seeing the vendor.
#include "core/device_state.hpp"
#include "core/event_state.hpp"
#include "core/log.hpp"
#include "core/process.hpp"
#include "core/stream_state.hpp"

namespace polygpu {

// NOLINTBEGIN(misc-use-internal-linkage)
int native_ordinal(Device device) noexcept { return static_cast<int>(detail::state_of(device).gpu.ordinal); }

namespace detail {

void* native_handle(const Stream& stream) noexcept { return state_of(stream).handle; }

// From here on the vendor may record it without our knowing.
void* native_handle(const Event& event) {
  state_of(event).is_recorded = true;
  return state_of(event).handle;
}

// Pools go on naming a stream after the user may have destroyed theirs, so one of ours lends its name to it
// and takes over afterwards.
Stream borrow_stream(Device device, void* stream) {
  const Call call("borrowing a stream", state_of(device));
  const Stream lender(device);
  backend::Stream own = state_of(lender).handle;
  state_of(lender).continue_on(call, static_cast<backend::Stream>(stream));
  const auto take_over = [lender, own](StreamState* state) {
    try {
      if (is_process_intact()) state->continue_on(Call("giving a stream back", state->device), own);
    } catch (const Error& error) {
      log(LogLevel::warn, error.what());
      state->handle = own;
    }
  };
  return Access::make<Stream>(std::shared_ptr<StreamState>(&state_of(lender), take_over));
}

Event borrow_event(Device device, void* event, Timing timing) {
  if (event == nullptr) reject("borrowing an event: it is null");
  return Access::make<Event>(new EventState(state_of(device), timing, static_cast<backend::Event>(event)));
}
// NOLINTEND(misc-use-internal-linkage)

}  // namespace detail
}  // namespace polygpu
