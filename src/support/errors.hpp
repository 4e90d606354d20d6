// Errors that concern no device. For those that do, see Operation in runtime/device/operation.hpp.
#pragma once

#include <polygpu/error.hpp>

#include "common/text.hpp"

namespace polygpu::detail {

/// Throws an Error of kind `invalid_argument` whose message is the parts, joined.
template <class... Parts>
[[noreturn]] void reject(const Parts&... message) {
  throw Error(ErrorKind::invalid_argument, text::concat(message...));
}

}  // namespace polygpu::detail
