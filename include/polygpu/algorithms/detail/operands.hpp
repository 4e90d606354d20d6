// How the algorithms take and check their spans.
#pragma once

#include <polygpu/span.hpp>

#include <cstddef>
#include <initializer_list>
#include <string>

namespace polygpu::detail {

struct Operand {
  template <class Memory>
  Operand(const char* its_role, const Memory& memory)
      : role(its_role), size(memory.size()), region(region_of(memory)) {}

  const char* role;
  std::size_t size;
  Region region;
};

/// Checks the arguments of one call, and throws an error that names the algorithm and the caller's line.
class ArgumentChecks {
 public:
  ArgumentChecks(const char* algorithm, const StreamAt& stream) noexcept
      : algorithm_(algorithm), stream_(stream) {}

  void require_equal_sizes(std::initializer_list<Operand> operands) const;
  /// For an output whose length only the devices know.
  void require_room(const Operand& input, const Operand& output) const;
  void require_apart(const Operand& one, const Operand& other) const;
  void require_same_or_apart(const Operand& one, const Operand& other) const;
  [[noreturn]] void reject(const std::string& cause) const;

 private:
  const char* algorithm_;
  const StreamAt& stream_;
};

/// Declares that kernels on the stream read the memory.
template <OnDevice Memory>
DeviceSpan<const ValueOf<const Memory>> input_span(const StreamAt& stream, const Memory& memory) {
  return DeviceSpan<const ValueOf<const Memory>>(memory.span()).used_on(stream);
}

/// Declares that kernels on the stream write the memory.
template <OnDevice Memory>
DeviceSpan<ElementOf<Memory>> output_span(const StreamAt& stream, Memory& memory) {
  static_assert(!std::is_const_v<ElementOf<Memory>>, "the output is read-only");
  return memory.span().used_on(stream);
}

}  // namespace polygpu::detail
