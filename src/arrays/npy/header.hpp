// The text at the start of an .npy file: a Python dictionary with the keys descr, fortran_order and shape.
#pragma once

#include <polygpu/matrix.hpp>

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

namespace polygpu::detail::npy {

inline constexpr std::string_view magic = "\x93NUMPY";

/// What is wrong with a file, without its name.
struct Problem : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct ElementType {
  char kind;  ///< 'f', 'i', 'u' or 'b'.
  std::size_t bytes;
  bool is_swapped;  ///< From this machine's byte order.

  [[nodiscard]] std::string name() const;
};

struct Header {
  ElementType type;
  Layout layout;
  std::size_t rows;
  std::size_t columns;
};

/// Throws a Problem.
Header parse_header(std::string_view dictionary);

/// All that comes before the data, in format 1.0.
std::string make_preamble(const Header& header);

}  // namespace polygpu::detail::npy
