// How operations refer to a program's objects. A name says all that is needed to make its object, which
// happens at the first use and again after a drop. So a program stays valid whatever is taken out of it.
#pragma once

#include <polygpu/array_shape.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "machine.hpp"

namespace random_programs {

/// Printed as `s3@1`: stream 3, on device 1.
struct StreamName {
  std::size_t number;
  std::size_t device;
};

/// Printed as `d4@1` or `p4@1`: device or pinned buffer 4, on device 1.
struct BufferName {
  [[nodiscard]] std::size_t device() const { return stream.device; }

  std::size_t number;
  StreamName stream;
  bool is_pinned;
  std::size_t size;
};

/// Some rows of `width` elements in a buffer. Printed as `d4@1[offset: rows x width / pitch]`.
struct Slice {
  [[nodiscard]] std::size_t size() const { return rows * width; }
  [[nodiscard]] std::size_t start_of(std::size_t row) const { return offset + row * pitch; }

  BufferName buffer;
  std::size_t offset;
  std::size_t rows;
  std::size_t width;
  std::size_t pitch;
};

/// Printed as `a2(block on 0,1)`.
struct ArrayName {
  [[nodiscard]] std::size_t size() const { return shape.rows * shape.columns; }

  std::size_t number;
  polygpu::ArrayShape shape;
  Devices devices;
  std::string distribution;  ///< As Distribution::parse() takes it.
};

std::string to_text(const Devices& devices);
std::string to_text(const StreamName& stream);
std::string to_text(const BufferName& buffer);
std::string to_text(const Slice& slice);
std::string to_text(const ArrayName& array);

}  // namespace random_programs
