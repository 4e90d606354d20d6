#include "names.hpp"

#include "common/text.hpp"

namespace random_programs {

using polygpu::text::concat;

std::string to_text(const Devices& devices) { return polygpu::text::join(devices, ","); }

std::string to_text(const StreamName& stream) { return concat('s', stream.number, '@', stream.device); }

std::string to_text(const BufferName& buffer) {
  return concat(buffer.is_pinned ? 'p' : 'd', buffer.number, '@', buffer.device());
}

std::string to_text(const Slice& slice) {
  if (slice.size() == slice.buffer.size) return to_text(slice.buffer);
  const std::string start = concat(to_text(slice.buffer), '[', slice.offset, ": ");
  if (slice.rows == 1) return concat(start, slice.width, ']');
  return concat(start, slice.rows, " x ", slice.width, " / ", slice.pitch, ']');
}

std::string to_text(const ArrayName& array) {
  return concat('a', array.number, '(', array.distribution, " on ", to_text(array.devices), ')');
}

}  // namespace random_programs
