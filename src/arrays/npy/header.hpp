// The text at the start of an .npy file: a Python dictionary with the keys descr, fortran_order and shape.
#pragma once

#include <polygpu/matrix.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/file.hpp"

namespace polygpu::detail::npy {

// A file starts with the magic string, two bytes of version and the dictionary's length. The length is
// little-endian, and takes two bytes in version 1 and four in later ones.
inline constexpr std::string_view magic = "\x93NUMPY";
inline constexpr std::size_t version_offset = magic.size();
inline constexpr std::size_t length_offset = version_offset + 2;
inline constexpr std::size_t version_1_dictionary_offset = length_offset + 2;
inline constexpr std::size_t later_dictionary_offset = length_offset + 4;

struct ElementType {
  char kind;  ///< 'f', 'i', 'u' or 'b'; or 'c' or 'V' for what is moved as bytes.
  std::size_t bytes;
  bool is_swapped;  ///< From this machine's byte order.

  [[nodiscard]] std::string name() const;
};

struct Header {
  ElementType type;
  Layout layout;
  std::vector<std::size_t> shape;
};

enum class Content : std::uint8_t {
  matrix,  ///< Two dimensions of real numbers.
  any,
};

/// Throws a FileError.
Header parse_header(std::string_view dictionary, Content wanted);

/// All that comes before the data, in format 1.0.
std::string make_preamble(const Header& header);

}  // namespace polygpu::detail::npy
