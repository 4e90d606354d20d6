#pragma once

#include <dlfcn.h>

#include <string>
#include <vector>

namespace polygpu::backend {

/// An optional library. It is never unloaded: vendors' libraries register exit handlers and own threads.
class SharedLibrary {
 public:
  /// Opens the first of `names` that loads.
  explicit SharedLibrary(const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      handle_ = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
      if (handle_ != nullptr) break;
    }
  }

  /// Null if the library or the function is missing.
  template <class Function>
  [[nodiscard]] Function* find(const char* name) const noexcept {
    return handle_ != nullptr ? reinterpret_cast<Function*>(dlsym(handle_, name)) : nullptr;
  }

 private:
  void* handle_ = nullptr;
};

/// A function that returns 0 for success, and that may be missing. Calling it says whether it succeeded.
template <class Function>
class OptionalCall {
 public:
  OptionalCall(const SharedLibrary& library, const char* name) noexcept
      : function_(library.find<Function>(name)) {}

  [[nodiscard]] bool is_present() const noexcept { return function_ != nullptr; }

  template <class... Arguments>
  bool operator()(Arguments... arguments) const noexcept {
    return code(arguments...) == 0;
  }

  /// Calls it, and returns its own code, or -1 if it is missing.
  template <class... Arguments>
  [[nodiscard]] int code(Arguments... arguments) const noexcept {
    return function_ != nullptr ? function_(arguments...) : -1;
  }

 private:
  Function* function_;
};

}  // namespace polygpu::backend
