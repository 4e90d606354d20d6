// Calls into a vendor's library that is loaded by name, so that the bench builds and starts without it.
#pragma once

#include <dlfcn.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

#include "row.hpp"

namespace bench::raw {

inline void check_status(const std::string& symbol, int status) {
  if (status != 0)
    throw std::runtime_error("a baseline's " + symbol + " failed with status " + std::to_string(status));
}

class Library {
 public:
  explicit Library(std::string file) : file_(std::move(file)), handle_(dlopen(file_.c_str(), RTLD_NOW)) {}

  /// Throws Skipped if the library or the function is missing.
  template <class... Arguments>
  [[nodiscard]] auto find(const std::string& symbol) const {
    void* function = handle_ != nullptr ? dlsym(handle_, symbol.c_str()) : nullptr;
    if (function == nullptr) throw Skipped("its baseline needs " + (handle_ != nullptr ? symbol : file_));
    return reinterpret_cast<int (*)(Arguments...)>(function);
  }

  /// The arguments must have the types of the function's parameters. Throws unless it returns 0.
  template <class... Arguments>
  void call(const std::string& symbol, Arguments... arguments) const {
    check_status(symbol, find<Arguments...>(symbol)(arguments...));
  }

  /// Makes a handle or a descriptor.
  template <class... Arguments>
  [[nodiscard]] std::shared_ptr<void> create(const std::string& create_symbol,
                                             const std::string& destroy_symbol,
                                             Arguments... arguments) const {
    void* made = nullptr;
    call(create_symbol, &made, arguments...);
    return {made, find<void*>(destroy_symbol)};
  }

 private:
  std::string file_;
  void* handle_;
};

}  // namespace bench::raw
