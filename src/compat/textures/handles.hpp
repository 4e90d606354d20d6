// The live arrays and objects, by their handles.
#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "seam/observation.hpp"

namespace polygpu::port::textures {

/// Any thread may use it: mutex_ guards the entries, and callers get copies. An Entry has a `device`.
template <class Handle, class Entry>
class HandleMap {
 public:
  /// It is never destroyed, since the destructor of a global may still free its array.
  static HandleMap& instance() {
    static auto& kept = *new HandleMap;
    return kept;
  }

  void add(Handle handle, const Entry& entry) {
    with_lock([&] { entries_.insert_or_assign(handle, entry); });
  }

  std::optional<Entry> find(Handle handle) {
    return with_lock([&] {
      const auto found = entries_.find(handle);
      return found != entries_.end() ? std::optional(found->second) : std::nullopt;
    });
  }

  /// False if it was not there.
  bool remove(Handle handle) {
    return with_lock([&] { return entries_.erase(handle) != 0; });
  }

  void remove_all_of(int device) {
    with_lock(
        [&] { std::erase_if(entries_, [&](const auto& entry) { return entry.second.device == device; }); });
  }

 private:
  template <class Function>
  auto with_lock(Function function) {
    const backend::Unobserved unobserved;
    const std::scoped_lock lock(mutex_);
    return function();
  }

  backend::PrivateMutex mutex_;
  std::map<Handle, Entry> entries_;
};

}  // namespace polygpu::port::textures
