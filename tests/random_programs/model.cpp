#include "model.hpp"

#include <algorithm>

namespace random_programs {

Values Model::read(const Slice& slice) const {
  const Value* whole = buffers_.at(slice.buffer.number).data();
  Values values;
  values.reserve(slice.size());
  for (std::size_t row = 0; row < slice.rows; ++row)
    values.insert(values.end(), whole + slice.start_of(row), whole + slice.start_of(row) + slice.width);
  return values;
}

void Model::write(const Slice& slice, const Values& values) {
  Value* whole = buffers_.at(slice.buffer.number).data();
  for (std::size_t row = 0; row < slice.rows; ++row)
    std::copy_n(values.data() + row * slice.width, slice.width, whole + slice.start_of(row));
}

Values pattern(Value salt, std::size_t size) {
  Values values(size);
  for (std::size_t index = 0; index < size; ++index) values[index] = pattern_at(salt, index);
  return values;
}

Values mixed(Values old, const Values& added) {
  for (std::size_t index = 0; index < old.size(); ++index) old[index] = mix(old[index], added[index]);
  return old;
}

}  // namespace random_programs
