// The installed package that a driver belongs to, as cmake/Compilers.cmake has described it.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "compiler/driver/request.hpp"

namespace polygpu::driver {

/// What the package's kernels run on.
enum class Target : std::uint8_t { simulator, amd, nvidia };

class Package {
 public:
  /// The one that the running program was installed with.
  static Package of_this_program();
  /// `text` is that of settings.txt, in which {package} stands for `folder`.
  Package(std::string_view text, const std::string& folder);

  [[nodiscard]] Target target() const;
  /// The values of all the lines that have the key, if any do.
  [[nodiscard]] Command all(const std::string& key) const;
  /// For a key that must have exactly one.
  [[nodiscard]] std::string one(const std::string& key) const;

 private:
  std::map<std::string, Command> values_;
};

}  // namespace polygpu::driver
