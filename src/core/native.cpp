// Behind <polygpu/native.hpp>, which this file cannot include without seeing the vendor.
#include "core/device_state.hpp"
#include "core/event_state.hpp"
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
// NOLINTEND(misc-use-internal-linkage)

}  // namespace detail
}  // namespace polygpu
