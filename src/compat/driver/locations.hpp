// Where memory lies, and who may use it, as pools and mappings say it.
#pragma once

#include <span>
#include <vector>

#include "compat/driver/calls.hpp"

namespace polygpu::port::driver {

inline cudaMemLocation runtime_location(const CUmemLocation& location) {
  require(location.type == CU_MEM_LOCATION_TYPE_DEVICE);
  return {cudaMemLocationTypeDevice, location.id};
}

inline std::vector<cudaMemAccessDesc> runtime_grants(const CUmemAccessDesc* grants, size_t count) {
  require(grants != nullptr || count == 0);
  std::vector<cudaMemAccessDesc> converted;
  for (const CUmemAccessDesc& grant : std::span(grants, count))
    converted.push_back({runtime_location(grant.location), static_cast<cudaMemAccessFlags>(grant.flags)});
  return converted;
}

}  // namespace polygpu::port::driver
