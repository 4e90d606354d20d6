#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "seam/backend.hpp"

namespace polygpu::port {

/// The live handles of one kind, with what is known of each, so that a stale or a wrong one is refused. Any
/// thread may use it. mutex_ guards the map.
template <class Handle, class Facts>
class KnownHandles {
 public:
  /// It is never destroyed, so that a program's own destructors may still unload and destroy.
  static KnownHandles& instance() {
    static KnownHandles& kept = *new KnownHandles;
    return kept;
  }

  void add(Handle handle, const Facts& facts) {
    const backend::Unobserved unobserved;
    const std::scoped_lock lock(mutex_);
    known_.insert_or_assign(handle, facts);
  }

  std::optional<Facts> find(Handle handle) {
    const backend::Unobserved unobserved;
    const std::scoped_lock lock(mutex_);
    const auto found = known_.find(handle);
    return found != known_.end() ? std::optional(found->second) : std::nullopt;
  }

  /// False if it was not known.
  bool remove(Handle handle) {
    return remove_if([&](Handle other, const Facts&) { return other == handle; });
  }

  template <class IsUnwanted>
  bool remove_if(IsUnwanted is_unwanted) {
    const backend::Unobserved unobserved;
    const std::scoped_lock lock(mutex_);
    return std::erase_if(known_, [&](const auto& entry) { return is_unwanted(entry.first, entry.second); }) !=
           0;
  }

 private:
  backend::PrivateMutex mutex_;
  std::map<Handle, Facts> known_;
};

}  // namespace polygpu::port
