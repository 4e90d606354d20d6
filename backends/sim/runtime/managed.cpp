// Runtime calls: hints about managed memory. It is as near to every processor as it can be, so they are only
// checked, and kept for the program to read back.
#include <algorithm>
#include <span>
#include <vector>

#include "sim/machine/machine.hpp"

using namespace polygpu::sim;

namespace {

/// The hints of all the pages that the range touches. It must be in one managed allocation, and not be empty.
std::span<PageHints> hints_of_range(Call& call, const void* memory, std::size_t bytes) {
  const auto allocation = call.machine.memory.find(memory);
  require(allocation && allocation->type() == polygpuSimMemoryTypeManaged);
  require(bytes != 0 && allocation->covers(memory, bytes));
  allocation->page_hints.resize((allocation->bytes - 1) / managed_page_bytes + 1);
  const auto offset = static_cast<std::size_t>(static_cast<const std::byte*>(memory) - allocation->data);
  const std::size_t first = offset / managed_page_bytes;
  const std::size_t last = (offset + bytes - 1) / managed_page_bytes;
  return std::span(allocation->page_hints).subspan(first, last - first + 1);
}

void require_device_or_host(Call& call, int device) {
  if (device != host_device_id) call.device(device);
}

/// Whether HIP is given memory of its own that is not managed, for which it accepts some hints.
bool is_unmanaged_on_amd(Call& call, const void* memory, std::size_t bytes) {
  const auto allocation = call.machine.memory.find(memory);
  return call.is_amd() && allocation && allocation->type() != polygpuSimMemoryTypeManaged &&
         allocation->covers(memory, bytes);
}

void apply_advice(PageHints& page, polygpuSimMemoryAdvise advice, int device) {
  switch (advice) {
    case polygpuSimMemAdviseSetReadMostly: page.is_read_mostly = true; return;
    case polygpuSimMemAdviseUnsetReadMostly: page.is_read_mostly = false; return;
    case polygpuSimMemAdviseSetPreferredLocation: page.preferred_location = device; return;
    case polygpuSimMemAdviseUnsetPreferredLocation: page.preferred_location = invalid_device_id; return;
    case polygpuSimMemAdviseSetAccessedBy: page.accessed_by.insert(device); return;
    case polygpuSimMemAdviseUnsetAccessedBy: page.accessed_by.erase(device); return;
  }
  throw ApiError{polygpuSimErrorInvalidValue};
}

/// The location that all the pages agree on, or none.
int common_location(std::span<const PageHints> pages, int PageHints::* location) {
  const int first = pages.front().*location;
  return std::ranges::count(pages, first, location) == std::ssize(pages) ? first : invalid_device_id;
}

/// The devices, and then the host, that have been said to access all the pages.
std::vector<int> common_accessors(std::span<const PageHints> pages) {
  std::vector<int> accessors(pages.front().accessed_by.begin(), pages.front().accessed_by.end());
  for (const PageHints& page : pages)
    std::erase_if(accessors, [&](int accessor) { return !page.accessed_by.contains(accessor); });
  std::ranges::stable_partition(accessors, [](int accessor) { return accessor != host_device_id; });
  return accessors;
}

void read_range_attribute(std::span<const PageHints> pages, polygpuSimMemRangeAttribute attribute,
                          void* value, std::size_t value_bytes) {
  require(value != nullptr && value_bytes != 0 && value_bytes % sizeof(int) == 0);
  const std::span numbers(static_cast<int*>(value), value_bytes / sizeof(int));
  require(numbers.size() == 1 || attribute == polygpuSimMemRangeAttributeAccessedBy);
  switch (attribute) {
    case polygpuSimMemRangeAttributeReadMostly:
      numbers[0] = std::ranges::all_of(pages, &PageHints::is_read_mostly) ? 1 : 0;
      return;
    case polygpuSimMemRangeAttributePreferredLocation:
      numbers[0] = common_location(pages, &PageHints::preferred_location);
      return;
    case polygpuSimMemRangeAttributeLastPrefetchLocation:
      numbers[0] = common_location(pages, &PageHints::last_prefetch_location);
      return;
    case polygpuSimMemRangeAttributeAccessedBy: {
      std::vector<int> accessors = common_accessors(pages);
      accessors.resize(numbers.size(), invalid_device_id);
      std::ranges::copy(accessors, numbers.begin());
      return;
    }
  }
  throw ApiError{polygpuSimErrorInvalidValue};
}

}  // namespace

polygpuSimError_t polygpuSimMemPrefetchAsync(const void* memory, std::size_t bytes, int device,
                                             polygpuSimStream_t stream) {
  return api([&](Call& call) {
    require(memory != nullptr && bytes != 0);
    call.stream(stream);
    require_device_or_host(call, device);
    if (is_unmanaged_on_amd(call, memory, bytes)) return;
    require(!call.is_amd() || call.machine.memory.find(memory), polygpuSimErrorNotSupported);
    for (PageHints& page : hints_of_range(call, memory, bytes)) page.last_prefetch_location = device;
  });
}

polygpuSimError_t polygpuSimMemAdvise(const void* memory, std::size_t bytes, polygpuSimMemoryAdvise advice,
                                      int device) {
  return api([&](Call& call) {
    const bool ignores_device = advice == polygpuSimMemAdviseSetReadMostly ||
                                advice == polygpuSimMemAdviseUnsetReadMostly ||
                                (advice == polygpuSimMemAdviseUnsetPreferredLocation && !call.is_amd());
    if (!ignores_device) require_device_or_host(call, device);
    for (PageHints& page : hints_of_range(call, memory, bytes)) apply_advice(page, advice, device);
  });
}

polygpuSimError_t polygpuSimMemRangeGetAttribute(void* value, std::size_t value_bytes,
                                                 polygpuSimMemRangeAttribute attribute, const void* memory,
                                                 std::size_t bytes) {
  return polygpuSimMemRangeGetAttributes(&value, &value_bytes, &attribute, 1, memory, bytes);
}

// NOLINTBEGIN(readability-non-const-parameter): the signature is the vendors'
polygpuSimError_t polygpuSimMemRangeGetAttributes(void** values, std::size_t* value_bytes,
                                                  polygpuSimMemRangeAttribute* attributes, std::size_t count,
                                                  const void* memory, std::size_t bytes) {
  // NOLINTEND(readability-non-const-parameter)
  return api([&](Call& call) {
    require(values != nullptr && value_bytes != nullptr && attributes != nullptr && count != 0);
    const auto pages = hints_of_range(call, memory, bytes);
    for (std::size_t i = 0; i < count; ++i)
      read_range_attribute(pages, attributes[i], values[i], value_bytes[i]);
  });
}

polygpuSimError_t polygpuSimStreamAttachMemAsync(polygpuSimStream_t stream, void* memory, std::size_t bytes,
                                                 unsigned flags) {
  return api([&](Call& call) {
    call.stream(stream);
    require(flags == polygpuSimMemAttachGlobal || flags == polygpuSimMemAttachHost ||
            flags == polygpuSimMemAttachSingle);
    if (is_unmanaged_on_amd(call, memory, bytes)) return;
    const auto allocation = call.machine.memory.find(memory);
    require(allocation && allocation->type() == polygpuSimMemoryTypeManaged &&
            allocation->covers(memory, bytes));
    if (!call.is_amd()) return;
    require(bytes == 0 || bytes == allocation->bytes);
    require(stream != nullptr || flags != polygpuSimMemAttachSingle);
  });
}
