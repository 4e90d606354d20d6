// Runtime calls: streams, callbacks and events.
#include <algorithm>
#include <bit>

#include "sim/kernel/printing.hpp"
#include "sim/machine/machine.hpp"
#include "sim/runtime/graphs/actions.hpp"

using namespace polygpu::sim;

namespace {

constexpr unsigned common_event_flags =
    polygpuSimEventBlockingSync | polygpuSimEventDisableTiming | polygpuSimEventInterprocess;
// HIP's three choices of how far an event publishes earlier writes. On NVIDIA GPUs they are 0.
constexpr unsigned amd_release_flags = 0xe0000000;

std::shared_ptr<Event> uncaptured_event(Call& call, polygpuSimEvent_t handle) {
  auto event = call.machine.events.at(handle);
  require_visible_to_host(*event);
  require_healthy(*event->device);
  return event;
}

/// Such a record or wait becomes a node, where an ordinary one only makes edges.
void capture_external(Call& call, Stream& stream, polygpuSimGraphNodeType type, polygpuSimEvent_t event) {
  require(stream.capture != nullptr, polygpuSimErrorIllegalState);
  add_to_capture(call, stream, event_action(call, type, event));
}

}  // namespace

namespace polygpu::sim {

NodeAction host_action(Device& device, const polygpuSimHostNodeParams& function) {
  require(function.fn != nullptr);
  const auto unless_lost = [function, &device] {
    if (device.lost == polygpuSimSuccess) function.fn(function.userData);
  };
  NodeAction action(polygpuSimGraphNodeTypeHost, device, as_callback(unless_lost));
  action.parameters.host = function;
  return action;
}

NodeAction event_action(Call& call, polygpuSimGraphNodeType type, polygpuSimEvent_t event) {
  const auto found = call.machine.events.at(event, polygpuSimErrorInvalidValue);
  const bool is_record = type == polygpuSimGraphNodeTypeEventRecord;
  NodeAction action(type, is_record ? *found->device : call.current_device());
  if (is_record) {
    action.parameters.eventRecord = {event};
  } else {
    action.parameters.eventWait = {event};
  }
  action.event = found;
  return action;
}

void record_event(Call& call, Event& event, Stream& stream) {
  if (record_in_capture(event, stream)) return;

  Work stamp;
  if (event.timed) {
    event.time = std::make_shared<Clock::time_point>();
    stamp.run = [time = event.time] {
      *time = Clock::now();
      return polygpuSimSuccess;
    };
  }
  // A blocking stream's event also stands for the default stream's earlier work, so it takes an operation.
  if (event.timed || stream.blocking) call.enqueue(stream, std::move(stamp));
  event.marker = stream.tail();
}

}  // namespace polygpu::sim

polygpuSimError_t polygpuSimDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return api([&](Call& call) {
    call.current_device();
    if (least != nullptr) *least = call.machine.limits.lowest_priority;
    if (greatest != nullptr) *greatest = call.machine.limits.highest_priority;
  });
}

polygpuSimError_t polygpuSimStreamCreate(polygpuSimStream_t* stream) {
  return polygpuSimStreamCreateWithFlags(stream, polygpuSimStreamDefault);
}

polygpuSimError_t polygpuSimStreamCreateWithFlags(polygpuSimStream_t* stream, unsigned flags) {
  return polygpuSimStreamCreateWithPriority(stream, flags, 0);
}

polygpuSimError_t polygpuSimStreamCreateWithPriority(polygpuSimStream_t* stream, unsigned flags,
                                                     int priority) {
  return api([&](Call& call) {
    Machine& machine = call.machine;
    require(stream != nullptr && flags <= polygpuSimStreamNonBlocking);
    const int clamped = machine.limits.nearest_priority(priority);
    *stream = machine.streams.add(
        machine.engine.create_stream(call.current_device(), flags == polygpuSimStreamDefault, clamped));
  });
}

polygpuSimError_t polygpuSimStreamDestroy(polygpuSimStream_t stream) {
  return api([&](Call& call) {
    require(stream != nullptr && stream != polygpuSimStreamLegacy && stream != polygpuSimStreamPerThread,
            polygpuSimErrorInvalidResourceHandle);
    const auto destroyed = call.stream_in_any_state(stream);
    call.machine.streams.remove(stream);
    call.machine.engine.destroy(*destroyed);
    if (call.machine.config.vendor == Vendor::amd)
      call.machine.engine.wait_unless_hung(call.lock, destroyed->tail());
  });
}

polygpuSimError_t polygpuSimStreamGetFlags(polygpuSimStream_t stream, unsigned* flags) {
  return api([&](Call& call) {
    require(stream != nullptr || !call.is_amd() || host_thread().null_stream_is_own);
    output(flags) = call.stream(stream)->blocking ? polygpuSimStreamDefault : polygpuSimStreamNonBlocking;
  });
}

polygpuSimError_t polygpuSimStreamGetDevice(polygpuSimStream_t stream, int* device) {
  return api([&](Call& call) { output(device) = call.stream(stream)->device.ordinal; });
}

polygpuSimError_t polygpuSimStreamGetPriority(polygpuSimStream_t stream, int* priority) {
  return api([&](Call& call) { output(priority) = call.stream(stream)->priority; });
}

polygpuSimError_t polygpuSimStreamGetId(polygpuSimStream_t stream, unsigned long long* id) {
  return api([&](Call& call) {
    const auto asked = call.stream(stream);
    // The legacy default streams, which all have the number 0, come first.
    output(id) = asked->number != 0 ? asked->number + call.machine.devices.size()
                                    : static_cast<unsigned>(asked->device.ordinal) + 1;
  });
}

polygpuSimError_t polygpuSimStreamQuery(polygpuSimStream_t stream) {
  return api([&](Call& call) {
    const auto is_reached = [&](const Marker& end) { return call.poll(end); };
    const bool is_done = std::ranges::all_of(call.ends_of(*call.stream(stream)), is_reached);
    return is_done ? polygpuSimSuccess : polygpuSimErrorNotReady;
  });
}

polygpuSimError_t polygpuSimStreamSynchronize(polygpuSimStream_t stream) {
  return api([&](Call& call) { call.synchronize(*call.stream(stream)); });
}

polygpuSimError_t polygpuSimStreamWaitEvent(polygpuSimStream_t stream, polygpuSimEvent_t event,
                                            unsigned flags) {
  return api([&](Call& call) {
    const auto waiter = call.stream(stream, polygpuSimErrorInvalidResourceHandle);
    const auto awaited = call.machine.events.at(event);
    require(flags <= polygpuSimEventWaitExternal);
    if (flags == polygpuSimEventWaitExternal)
      return capture_external(call, *waiter, polygpuSimGraphNodeTypeWaitEvent, event);
    if (!wait_in_capture(*waiter, *awaited)) call.enqueue(*waiter, {}, {awaited->marker});
  });
}

polygpuSimError_t polygpuSimStreamAddCallback(polygpuSimStream_t stream, polygpuSimStreamCallback_t callback,
                                              void* data, unsigned flags) {
  return api([&](Call& call) {
    const auto target = call.stream(stream);
    require(callback != nullptr && flags == 0);
    Work work = as_callback([=, &device = target->device] { callback(stream, device.lost, data); });
    // ROCm 6 overlooks a capture, and queues the callback at once.
    if (!call.machine.config.is_rocm_6()) require_not_capturing(*target);
    call.enqueue_outside_capture(*target, std::move(work));
  });
}

polygpuSimError_t polygpuSimLaunchHostFunc(polygpuSimStream_t stream, polygpuSimHostFn_t function,
                                           void* data) {
  return api([&](Call& call) {
    const auto target = call.stream(stream);
    NodeAction action = host_action(target->device, {function, data});
    if (target->capture) return add_to_capture(call, *target, std::move(action));
    call.enqueue(*target, std::move(action.work));
  });
}

polygpuSimError_t polygpuSimEventCreate(polygpuSimEvent_t* event) {
  return polygpuSimEventCreateWithFlags(event, polygpuSimEventDefault);
}

polygpuSimError_t polygpuSimEventCreateWithFlags(polygpuSimEvent_t* event, unsigned flags) {
  return api([&](Call& call) {
    require(event != nullptr && (flags & ~(common_event_flags | amd_release_flags)) == 0);
    require((flags & polygpuSimEventInterprocess) == 0 || (flags & polygpuSimEventDisableTiming) != 0);
    require(!call.is_amd() || std::popcount(flags & amd_release_flags) <= 1);
    auto created = std::make_shared<Event>();
    created->device = &call.current_device();
    created->timed = (flags & polygpuSimEventDisableTiming) == 0;
    *event = call.machine.events.add(std::move(created));
  });
}

polygpuSimError_t polygpuSimEventDestroy(polygpuSimEvent_t event) {
  return api([&](Call& call) {
    const bool has_own_error = call.is_amd() && event != nullptr;
    call.machine.events.remove(
        event, has_own_error ? polygpuSimErrorContextIsDestroyed : polygpuSimErrorInvalidResourceHandle);
  });
}

polygpuSimError_t polygpuSimEventRecord(polygpuSimEvent_t event, polygpuSimStream_t stream) {
  return polygpuSimEventRecordWithFlags(event, stream, polygpuSimEventRecordDefault);
}

polygpuSimError_t polygpuSimEventRecordWithFlags(polygpuSimEvent_t event, polygpuSimStream_t stream,
                                                 unsigned flags) {
  return api([&](Call& call) {
    const auto recorded = call.machine.events.at(event);
    const auto target = call.stream(stream);
    require(recorded->device == &target->device, polygpuSimErrorInvalidResourceHandle);
    require(flags <= polygpuSimEventRecordExternal);
    if (flags == polygpuSimEventRecordExternal)
      return capture_external(call, *target, polygpuSimGraphNodeTypeEventRecord, event);
    record_event(call, *recorded, *target);
  });
}

polygpuSimError_t polygpuSimEventQuery(polygpuSimEvent_t event) {
  return api([&](Call& call) {
    const Marker marker = uncaptured_event(call, event)->marker;
    return call.poll(marker) ? polygpuSimSuccess : polygpuSimErrorNotReady;
  });
}

polygpuSimError_t polygpuSimEventSynchronize(polygpuSimEvent_t event) {
  return api([&](Call& call) {
    const auto awaited = uncaptured_event(call, event);
    const Marker marker = awaited->marker;  // a copy, since the event may be recorded again during the wait
    if (call.machine.config.is_rocm_6() && marker.stream && !awaited->capture)
      require_not_capturing(*marker.stream);
    call.wait(marker);
    flush_printed();
    call.release_pool_surplus(*awaited->device);
    require_healthy(*awaited->device);
  });
}

polygpuSimError_t polygpuSimEventElapsedTime(float* milliseconds, polygpuSimEvent_t start,
                                             polygpuSimEvent_t stop) {
  return api([&](Call& call) {
    require(milliseconds != nullptr);
    const auto first = call.machine.events.at(start);
    const auto last = call.machine.events.at(stop);
    require(!first->capture && !last->capture, polygpuSimErrorCapturedEvent);
    require_healthy(*first->device);
    require(first->time && last->time && first->device == last->device, polygpuSimErrorInvalidResourceHandle);
    if (!first->marker.is_reached() || !last->marker.is_reached()) return polygpuSimErrorNotReady;
    *milliseconds = std::chrono::duration<float, std::milli>(*last->time - *first->time).count();
    return polygpuSimSuccess;
  });
}
