#pragma once

#include <cstddef>
#include <map>

#include "names.hpp"
#include "values.hpp"

namespace random_programs {

/// What a script's buffers and arrays would hold if each operation finished, without fault, before the next
/// began. It knows nothing of streams or devices. One thread uses it.
class Model {
 public:
  Values& operator[](const BufferName& buffer) { return buffers_[buffer.number]; }
  /// Row by row.
  Values& operator[](const ArrayName& array) { return arrays_[array.number]; }

  [[nodiscard]] Values read(const Slice& slice) const;
  void write(const Slice& slice, const Values& values);

 private:
  std::map<std::size_t, Values> buffers_;
  std::map<std::size_t, Values> arrays_;
};

Values pattern(Value salt, std::size_t size);
/// mix() of each pair of elements.
Values mixed(Values old, const Values& added);

}  // namespace random_programs
