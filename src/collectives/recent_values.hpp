#pragma once

#include <algorithm>
#include <cstddef>
#include <list>
#include <utility>

namespace polygpu::detail {

/// Remembers what was made for the last few keys, since a program repeats the same few calls. It has no lock.
template <class Key, class Value, std::size_t capacity = 32>
class RecentValues {
 public:
  /// The value for `key`, which make() returns unless it is remembered. It lasts at least until the next
  /// call.
  template <class Make>
  Value& find_or_make(const Key& key, Make make) {
    const auto found = std::ranges::find(values_, key, &std::pair<Key, Value>::first);
    if (found != values_.end()) {
      values_.splice(values_.begin(), values_, found);
    } else {
      values_.emplace_front(key, make());
      if (values_.size() > capacity) values_.pop_back();
    }
    return values_.front().second;
  }

 private:
  std::list<std::pair<Key, Value>> values_;  ///< The most recently used first.
};

}  // namespace polygpu::detail
