// What the instructions need of the simulator. on_amd.hpp has the same functions.
#pragma once

#include <polygpu/port/narrow_arithmetic.hpp>
#include <polygpu/ptx/registers.hpp>
#include <polygpu/sim/device_facts.hpp>
#include <polygpu/sim/ptx_state.hpp>

namespace polygpu::port::ptx::platform {

// ---- Threads

inline u32 thread_number() { return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); }
inline u32 compute_unit() { return sim::compute_unit(); }
inline u32 dynamic_shared_size() { return sim::dynamic_shared_size(); }

POLYGPU_SIM_UNCHECKED inline bool carry() { return sim::carry_flags[thread_number()]; }
POLYGPU_SIM_UNCHECKED inline void set_carry(bool is_set) { sim::carry_flags[thread_number()] = is_set; }

/// The thread has looked whether others are done.
inline void after_looking(bool are_done, SourceLocation where) {
  if (are_done) return sim::stop_waiting();
  sim::give_way(sim::Loop::waits, 1, where);
}

/// Ends the kernel if a function of CUDA's is called against its rules.
POLYGPU_PTX_INLINED void require(bool holds, const char* complaint) {
  if (!holds) sim::refuse_call(complaint);
}

// ---- Arithmetic. It rounds to the nearest, and is never fused with another operation.

inline f32 nearest_sum(f32 x, f32 y) { return __fadd_rn(x, y); }
inline f64 nearest_sum(f64 x, f64 y) { return __dadd_rn(x, y); }
inline f32 nearest_product(f32 x, f32 y) { return __fmul_rn(x, y); }
inline f64 nearest_product(f64 x, f64 y) { return __dmul_rn(x, y); }

using narrow::greater;
using narrow::lesser;

inline f32 float_of_half(f16 x) { return narrow::to_float(x); }
inline f16 nearest_half(f32 x) { return narrow::nearest<f16>(x); }
inline f16 fused_halves(f16 x, f16 y, f16 z) {
  return nearest_half(narrow::fused(float_of_half(x), float_of_half(y), float_of_half(z)));
}

// ---- Memory. The checker would not see a __builtin_memcpy.

template <Scope scope>
inline constexpr sim::AtomicScope atomic_scope = scope == Scope::cta   ? sim::AtomicScope::block
                                                 : scope == Scope::gpu ? sim::AtomicScope::device
                                                                       : sim::AtomicScope::system;

POLYGPU_PTX_INLINED void check_alignment(const void* address, std::size_t alignment) {
  if (reinterpret_cast<std::uintptr_t>(address) % alignment != 0)
    sim::alignment::refuse_on_nvidia(address, alignment);
}

template <class Values>
POLYGPU_PTX_INLINED Values weak_load(const void* address) {
  check_alignment(address, sizeof(Values));
  Values values;
  memcpy(&values, address, sizeof values);
  return values;
}

/// Nothing is cached here.
template <class Values>
POLYGPU_PTX_INLINED Values load_past_l1(const void* address) {
  return weak_load<Values>(address);
}

template <class Values>
POLYGPU_PTX_INLINED void weak_store(void* address, const Values& values) {
  check_alignment(address, sizeof(Values));
  memcpy(address, &values, sizeof values);
}

// A GPU moves a vector of 16 bytes in one step, and scans such as CUB's count on it. The CPU's atomics have 8
// bytes at most, so wider accesses take a lock.

template <Scope scope, class Values>
POLYGPU_PTX_INLINED Values relaxed_load(const void* address) {
  if constexpr (sizeof(Values) <= sizeof(u64)) {
    return sim::atomic_read(static_cast<const Values*>(address), atomic_scope<scope>);
  } else {
    check_alignment(address, sizeof(Values));
    Vector<u64, sizeof(Values) / sizeof(u64)> words;
    const auto* next = static_cast<const u64*>(address);
    sim::begin_wide_access(address);
    for (u64& word : words.at) word = sim::atomic_words::load<u64>(next++, atomic_scope<scope>);
    sim::end_wide_access(address);
    sim::hint_spinning();
    return __builtin_bit_cast(Values, words);
  }
}

template <Scope scope, class Values>
POLYGPU_PTX_INLINED void relaxed_store(void* address, const Values& values) {
  if constexpr (sizeof(Values) <= sizeof(u64)) {
    sim::atomic_write(static_cast<Values*>(address), atomic_scope<scope>, values);
  } else {
    check_alignment(address, sizeof(Values));
    using Words = Vector<u64, sizeof(Values) / sizeof(u64)>;
    const auto words = __builtin_bit_cast(Words, values);
    auto* next = static_cast<u64*>(address);
    sim::begin_wide_access(address);
    for (const u64 word : words.at) sim::atomic_words::store(next++, atomic_scope<scope>, word);
    sim::end_wide_access(address);
    sim::note_update(true);
  }
}

/// Replaces *address by change(*address), which applies the operation with `value`. Returns what it held.
template <Operation operation, Scope scope, class T, class Change>
POLYGPU_PTX_INLINED T relaxed_update(T* address, T value, Change change) {
  if constexpr (operation == Operation::exch) {
    return sim::atomic_exchange(address, atomic_scope<scope>, value);
  } else {
    return sim::atomic_update(address, atomic_scope<scope>, change);
  }
}

template <Scope scope, class T>
POLYGPU_PTX_INLINED T relaxed_compare_and_swap(T* address, T expected, T value) {
  return sim::atomic_compare_exchange(address, atomic_scope<scope>, expected, value);
}

template <Scope scope>
void full_fence() {
  sim::fence(atomic_scope<scope>);
}
template <Scope scope>
void release_fence() {
  sim::atomic_words::fence(atomic_scope<scope>);
}
/// Each of the simulator's atomic reads acquires.
template <Scope>
void acquire_fence() {}

// ---- Asynchronous copies. The data arrives only when the thread waits for it, and until then the
// destination holds all ones, which is NaN. So a wait that is missing or too early shows in the results.

POLYGPU_PTX_INLINED void deliver_later(void* destination, const void* data, u32 size) {
  sim::PendingCopy copy{destination, size, {}};
  memcpy(copy.data, data, size);
  memset(destination, 0xff, size);
  sim::defer_copy(thread_number(), copy);
}

inline void close_copy_group() { sim::close_copy_group(thread_number()); }

/// All but the `groups_left` newest groups, and the copies that are in none yet. With -1, those too.
POLYGPU_PTX_INLINED void deliver_copies(int groups_left) {
  for (sim::PendingCopy copy{}; sim::take_copy(thread_number(), groups_left, copy);)
    memcpy(copy.destination, copy.data, copy.size);
}

}  // namespace polygpu::port::ptx::platform
