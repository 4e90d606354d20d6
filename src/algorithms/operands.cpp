#include <polygpu/algorithms/detail/operands.hpp>

#include "runtime/device/operation.hpp"
#include "runtime/memory/regions.hpp"

namespace polygpu::detail {

void ArgumentChecks::require_equal_sizes(std::initializer_list<Operand> operands) const {
  const Operand& first = *operands.begin();
  for (const Operand& other : operands) {
    if (other.size != first.size)
      reject(text::concat("there are ", first.size, " elements in the ", first.role, " but ", other.size,
                          " in the ", other.role));
  }
}

void ArgumentChecks::require_room(const Operand& input, const Operand& output) const {
  if (output.size < input.size) {
    reject(text::concat("the ", output.role, " has room for ", output.size, " elements, but all ", input.size,
                        " of the ", input.role, " may be kept"));
  }
}

void ArgumentChecks::require_apart(const Operand& one, const Operand& other) const {
  if (overlap(one.region, other.region))
    reject(text::concat("the ", one.role, " and the ", other.role, " overlap"));
}

void ArgumentChecks::require_same_or_apart(const Operand& one, const Operand& other) const {
  if (one.region.data != other.region.data && overlap(one.region, other.region))
    reject(text::concat("the ", one.role, " and the ", other.role, " partly overlap"));
}

void ArgumentChecks::reject(const std::string& cause) const { Operation(algorithm_, stream_).reject(cause); }

}  // namespace polygpu::detail
