// Devices, groups, streams, events and memory.
#include <polygpu/copy.hpp>
#include <polygpu/memory_pool.hpp>
#include <polygpu/monitor.hpp>

#include <algorithm>

#include "bindings/boundary.hpp"

using namespace polygpu;
using namespace polygpu::capi;

namespace {

template <class Waitable>
void synchronize_for_seconds(const Waitable& waitable, double seconds) {
  if (const auto timeout = timeout_of(seconds)) return waitable.synchronize(*timeout, {});
  waitable.synchronize(SourceLocation{});
}

detail::Region host_region(const void* data, std::size_t bytes, const char* name) {
  const auto range = array_of(static_cast<const std::byte*>(data), bytes, name);
  return detail::region_of(range);
}

}  // namespace

int polygpu_device_count(int* count) {
  return guarded([&] { required(count, "count") = static_cast<int>(discover().devices.size()); });
}

int polygpu_device_get_info(int device, polygpu_device_info* info) {
  return guarded([&] {
    const Device chosen = Device::at(device);
    const DeviceProperties& facts = chosen.properties();
    required(info, "info") = {};
    info->memory_bytes = facts.memory_bytes;
    info->compute_capability_major = facts.compute_capability.major;
    info->compute_capability_minor = facts.compute_capability.minor;
    info->compute_units = facts.compute_units;
    info->warp_size = facts.warp_size;
    const auto set = [](auto& field, const std::string& value) { value.copy(field, sizeof field - 1); };
    set(info->name, facts.name);
    set(info->architecture, facts.architecture);
    set(info->uuid, facts.uuid);
    set(info->pci_address, facts.pci_address);
  });
}

int polygpu_device_memory(int device, size_t* free_bytes, size_t* total_bytes) {
  return guarded([&] {
    required(free_bytes, "free_bytes") = Device::at(device).free_memory();
    required(total_bytes, "total_bytes") = Device::at(device).properties().memory_bytes;
  });
}

int polygpu_device_utilization(int device, double* percent) {
  return guarded([&] {
    const auto share = read_sensors(Device::at(device)).utilization_percent;
    if (!share)
      throw Error(ErrorKind::unsupported,
                  text::concat("device ", device, " does not report its utilisation"));
    required(percent, "percent") = *share;
  });
}

int polygpu_device_synchronize(int device) {
  return guarded([&] { Device::at(device).synchronize(); });
}

int polygpu_device_trim(int device) {
  return guarded([&] {
    Device::at(device).memory_pool().trim();
    Device::at(device).pinned_pool().trim();
  });
}

int polygpu_group_create(const int* devices, size_t count, polygpu_group* group) {
  return create(group, [&] {
    if (devices == nullptr && count == 0) return DeviceGroup::all();
    std::vector<Device> members;
    for (const int index : array_of(devices, count, "devices")) members.push_back(Device::at(index));
    return DeviceGroup(std::move(members));
  });
}

int polygpu_group_size(polygpu_group group, size_t* size) {
  return guarded([&] { required(size, "size") = get(group)->size(); });
}

int polygpu_group_device(polygpu_group group, size_t place, int* device) {
  return guarded([&] { required(device, "device") = (*get(group))[place].index(); });
}

int polygpu_group_best_device(polygpu_group group, int* device) {
  return guarded(
      [&] { required(device, "device") = std::ranges::max(*get(group), {}, &Device::free_memory).index(); });
}

int polygpu_group_destroy(polygpu_group group) { return destroy(group); }

int polygpu_stream_create(int device, int priority, polygpu_stream* stream) {
  return create(stream, [&] {
    const int level = require_in_range(priority, POLYGPU_PRIORITY_LOW, POLYGPU_PRIORITY_HIGH, "priority") -
                      POLYGPU_PRIORITY_LOW;
    return Stream(Device::at(device), static_cast<Priority>(level));
  });
}

int polygpu_stream_query(polygpu_stream stream, int* is_idle) {
  return guarded([&] { required(is_idle, "is_idle") = get(stream)->is_idle({}) ? 1 : 0; });
}

int polygpu_stream_synchronize(polygpu_stream stream, double timeout_seconds) {
  return guarded([&] { synchronize_for_seconds(*get(stream), timeout_seconds); });
}

int polygpu_stream_wait(polygpu_stream stream, polygpu_event event) {
  return guarded([&] { get(stream)->wait(*get(event), {}); });
}

int polygpu_stream_destroy(polygpu_stream stream) { return destroy(stream); }

int polygpu_event_create(int device, int is_timed, polygpu_event* event) {
  return create(event, [&] { return Event(Device::at(device), is_timed != 0 ? Timing::on : Timing::off); });
}

int polygpu_event_record(polygpu_event event, polygpu_stream stream) {
  return guarded([&] { get(event)->record({*get(stream), {}}); });
}

int polygpu_event_query(polygpu_event event, int* is_reached) {
  return guarded([&] { required(is_reached, "is_reached") = get(event)->is_reached({}) ? 1 : 0; });
}

int polygpu_event_synchronize(polygpu_event event, double timeout_seconds) {
  return guarded([&] { synchronize_for_seconds(*get(event), timeout_seconds); });
}

int polygpu_event_elapsed(polygpu_event start, polygpu_event stop, double* seconds) {
  return guarded([&] { required(seconds, "seconds") = elapsed(*get(start), *get(stop), {}).count(); });
}

int polygpu_event_destroy(polygpu_event event) { return destroy(event); }

int polygpu_allocate(polygpu_stream stream, size_t bytes, polygpu_buffer* buffer) {
  return create(buffer, [&] { return Buffer::make<MemorySpace::device>(*get(stream), bytes); });
}

int polygpu_allocate_pinned(polygpu_stream stream, size_t bytes, polygpu_buffer* buffer) {
  return create(buffer, [&] { return Buffer::make<MemorySpace::pinned>(*get(stream), bytes); });
}

int polygpu_buffer_address(polygpu_buffer buffer, void** address) {
  return guarded([&] { required(address, "address") = get(buffer)->memory.data; });
}

int polygpu_free(polygpu_buffer buffer) { return destroy(buffer); }

int polygpu_upload(polygpu_stream stream, const void* from, polygpu_buffer to, size_t to_offset,
                   size_t bytes) {
  return guarded([&] {
    detail::copy({*get(stream), {}}, host_region(from, bytes, "from"), get(to)->part(to_offset, bytes));
  });
}

int polygpu_download(polygpu_stream stream, polygpu_buffer from, size_t from_offset, void* to, size_t bytes) {
  return guarded([&] {
    detail::copy({*get(stream), {}}, get(from)->part(from_offset, bytes), host_region(to, bytes, "to"));
  });
}

int polygpu_copy(polygpu_stream stream, polygpu_buffer from, size_t from_offset, polygpu_buffer to,
                 size_t to_offset, size_t bytes) {
  return guarded([&] {
    detail::copy({*get(stream), {}}, get(from)->part(from_offset, bytes), get(to)->part(to_offset, bytes));
  });
}

int polygpu_fill(polygpu_stream stream, polygpu_buffer buffer, size_t offset, size_t bytes,
                 unsigned char value) {
  const std::byte repeated{value};
  return guarded([&] { detail::fill({*get(stream), {}}, get(buffer)->part(offset, bytes), &repeated, 1); });
}
