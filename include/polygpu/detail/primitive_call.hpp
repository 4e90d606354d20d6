// What the algorithms and a backend's <polygpu/backend/primitives.hpp> have in common. That header has these
// functions in the namespace `primitives`: inclusive_scan, exclusive_scan, radix_sort, merge_sort, select,
// unique and reduce_by_key. Each takes a PrimitiveCall first, and returns the vendor's error code.
#pragma once

#include <polygpu/annotations.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace polygpu::detail {

/// As in CUB and rocPRIM, a call without scratch memory only says how much it needs.
struct PrimitiveCall {
  void* scratch = nullptr;
  std::size_t scratch_bytes = 0;
  void* native_stream = nullptr;
};

/// The values of a sort that has only keys.
struct NoValue {};

template <class Value>
inline constexpr bool has_values = !std::is_same_v<std::remove_const_t<Value>, NoValue>;

/// Keys with their values. A radix sort goes to and fro between two of these.
template <class Key, class Value>
struct Records {
  POLYGPU_HOST_DEVICE Records from(std::size_t first) const {
    return {keys + first, has_values<Value> ? values + first : values};
  }

  Key* keys;
  Value* values;
};

/// The order in which a radix sort leaves numbers. It is `<` or `>`, where the two zeros are equal, and a NaN
/// lies beyond the infinity of its sign.
template <bool is_descending>
struct RadixOrder {
  template <class Key>
  POLYGPU_HOST_DEVICE static auto rank_of(Key key) {
    if constexpr (std::is_floating_point_v<Key>) {
      using Bits = std::conditional_t<sizeof(Key) == sizeof(std::int32_t), std::int32_t, std::int64_t>;
      constexpr auto all_but_sign = static_cast<Bits>(~std::make_unsigned_t<Bits>{0} >> 1);
      Bits bits = 0;
      __builtin_memcpy(&bits, &key, sizeof bits);
      return bits < 0 ? -(bits & all_but_sign) : bits;
    } else {
      return key;
    }
  }

  template <class Key>
  POLYGPU_HOST_DEVICE bool operator()(Key one, Key other) const {
    return is_descending ? rank_of(other) < rank_of(one) : rank_of(one) < rank_of(other);
  }
};

}  // namespace polygpu::detail
