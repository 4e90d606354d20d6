// Loads, stores, atomics and fences. An access that acquires or releases is a relaxed one with a fence. The
// last parameter of each is a cache policy.
#pragma once

#include <polygpu/ptx/integers.hpp>
#include <polygpu/ptx/moves.hpp>
#include <polygpu/ptx/reals.hpp>

namespace polygpu::port::ptx {

// ---- Addresses

template <Space space>
POLYGPU_PTX_INLINED void* pointer_to(u64 address) {
  return space == Space::shared ? __cvta_shared_to_generic(address) : __cvta_global_to_generic(address);
}

template <Space space, class Address>
POLYGPU_PTX_INLINED Address to_generic(Address address) {
  return __cvta_generic_to_global(pointer_to<space>(address));
}

template <Space space, class Address>
__device__ Address from_generic(Address address) {
  return space == Space::shared ? __cvta_generic_to_shared(pointer_to<Space::generic>(address)) : address;
}

template <Space space>
__device__ bool is_in(u64 address) {
  const void* pointer = pointer_to<Space::generic>(address);
  return (space == Space::shared  ? __isShared(pointer)
          : space == Space::local ? __isLocal(pointer)
                                  : __isGlobal(pointer)) != 0;
}

// ---- Fences

template <Scope scope>
__device__ void memory_barrier() {
  platform::full_fence<scope>();
}

template <Order order, Scope scope>
__device__ void before_write() {
  if constexpr (order == Order::release || order == Order::acq_rel) platform::release_fence<scope>();
}

template <Order order, Scope scope>
__device__ void after_read() {
  if constexpr (order == Order::acquire || order == Order::acq_rel) platform::acquire_fence<scope>();
}

// ---- Loads and stores

/// A volatile access is a relaxed one for the whole system.
template <Order order, Scope scope>
inline constexpr Scope scope_of_access = order == Order::volatile_ ? Scope::sys : scope;

template <Order order, Scope scope, Space space, class T, std::size_t count>
POLYGPU_PTX_INLINED Vector<T, count> load(u64 address, u64 = 0) {
  using Values = Vector<T, count>;
  const void* source = pointer_to<space>(address);
  if constexpr (order == Order::weak) {
    return platform::weak_load<Values>(source);
  } else if constexpr (order == Order::past_l1) {
    return platform::load_past_l1<Values>(source);
  } else {
    const auto values = platform::relaxed_load<scope_of_access<order, scope>, Values>(source);
    after_read<order, scope>();
    return values;
  }
}

template <class T, std::size_t count>
POLYGPU_PTX_INLINED Vector<T, count> load_uniform(u64 address) {
  return platform::weak_load<Vector<T, count>>(pointer_to<Space::global>(address));
}

template <Order order, Scope scope, Space space, class T, std::size_t count>
POLYGPU_PTX_INLINED void store(u64 address, const T (&values)[count], u64 = 0) {
  if constexpr (order == Order::weak) {
    platform::weak_store(pointer_to<space>(address), moved_vector(values));
  } else {
    before_write<order, scope>();
    platform::relaxed_store<scope_of_access<order, scope>>(pointer_to<space>(address), moved_vector(values));
  }
}

// ---- Atomics

template <Order order, Scope scope, Space space, class T>
POLYGPU_PTX_INLINED T compare_and_swap(u64 address, T expected, T value) {
  before_write<order, scope>();
  const T found =
      platform::relaxed_compare_and_swap<scope>(static_cast<T*>(pointer_to<space>(address)), expected, value);
  after_read<order, scope>();
  return found;
}

template <Operation operation, class T>
__device__ T updated(T old, T value) {
  if constexpr (std::is_integral_v<T>) {
    return combined<operation>(old, value);
  } else if constexpr (operation == Operation::add) {
    return basic<operation, Rounding::rn, false, false>(old, value);
  } else {
    return extreme<operation, false, false, false, false>(old, value);
  }
}

/// Each element is updated atomically, but not the vector as a whole.
template <Operation operation, Order order, Scope scope, Space space, class T, std::size_t count>
POLYGPU_PTX_INLINED Vector<T, count> fetch_and_update(u64 address, const T (&values)[count], u64 = 0) {
  auto* const first = static_cast<T*>(pointer_to<space>(address));
  Vector<T, count> found;
  before_write<order, scope>();
  for (std::size_t i = 0; i < count; ++i) {
    const T value = values[i];
    found.at[i] = platform::relaxed_update<operation, scope>(
        first + i, value, [=](T old) { return updated<operation>(old, value); });
  }
  after_read<order, scope>();
  return found;
}

template <Operation operation, Order order, Scope scope, Space space, class T, std::size_t count>
POLYGPU_PTX_INLINED void update(u64 address, const T (&values)[count], u64 = 0) {
  fetch_and_update<operation, order, scope, space>(address, values);
}

/// For a hint. One that makes a cache policy gives 0.
template <class... Operands>
__device__ u64 ignore(Operands...) {
  return 0;
}

}  // namespace polygpu::port::ptx
