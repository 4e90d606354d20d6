// What code that is compiled with -fsanitize=thread calls for each access, and the C library's functions that
// the linker's --wrap sends here.
#include "sim/check/hooks.hpp"

#include <polygpu/sim/kernel.hpp>

#include <cstring>

#include "sim/machine/device.hpp"

namespace polygpu::sim::check {
namespace {

using backend::watch;

// threadIdx and the other indices are the thread-local variables that kernels read most. They lie within this
// many bytes of threadIdx, so one comparison skips them all.
constexpr std::uintptr_t index_reach = 256;

/// On the host, only memory that the runtime knows is checked. In a kernel, all is but its stack and its
/// indices.
[[gnu::always_inline]] inline bool needs_check(std::uintptr_t address) {
  if (watch.is_paused) return false;
  if (watch.kernel_stack_top == 0)
    return reserved_bounds.contain(address) || borrowed_bounds.contain(address);
  const bool is_on_own_stack = address < watch.kernel_stack_top &&
                               address >= reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  if (is_on_own_stack) return false;
  const std::uintptr_t lowest_index = reinterpret_cast<std::uintptr_t>(&threadIdx) - index_reach;
  return address - lowest_index > 2 * index_reach;  // an address below wraps around
}

template <AccessKind kind>
[[gnu::noinline, gnu::flatten]] void check_access(std::uintptr_t address, std::size_t bytes,
                                                  const void* caller) {
  watch.is_paused = true;
  Actor& actor = Actor::current();
  constexpr bool is_plain = kind <= AccessKind::write;
  if (!is_plain || !actor.try_fast_path(address, bytes, kind, caller))
    actor.access(address, bytes, kind, caller);
  watch.is_paused = false;
}

template <AccessKind kind>
[[gnu::always_inline]] inline void observe(const volatile void* memory, std::size_t bytes,
                                           const void* caller) {
  const auto address = reinterpret_cast<std::uintptr_t>(memory);
  if (bytes == 0 || !needs_check(address)) return;
  check_access<kind>(address, bytes, caller);
}

/// Whether a write with that memory order releases nothing by itself.
bool is_relaxed(int order) {
  return order == __ATOMIC_RELAXED || order == __ATOMIC_CONSUME || order == __ATOMIC_ACQUIRE;
}

template <class Word>
Word load(const volatile Word* word, const void* caller) {
  // One byte outside all allocations is a static's guard.
  if (sizeof(Word) > 1 || reserved_bounds.contain(reinterpret_cast<std::uintptr_t>(word)))
    observe<AccessKind::atomic_read>(word, sizeof(Word), caller);
  const Word value = __atomic_load_n(word, __ATOMIC_SEQ_CST);
  if_observed([&](Actor& actor) { actor.acquire(const_cast<const Word*>(word)); });
  return value;
}

/// The release comes first, so that whoever sees the new value finds it.
template <class Word>
void before_write(volatile Word* word, int order, const void* caller) {
  observe<AccessKind::atomic_write>(word, sizeof(Word), caller);
  if_observed([&](Actor& actor) { actor.release(const_cast<const Word*>(word), is_relaxed(order)); });
}

template <class Word, class Change>
auto update(volatile Word* word, int order, const void* caller, Change change) {
  before_write(word, order, caller);
  const auto result = change();
  if_observed([&](Actor& actor) { actor.acquire(const_cast<const Word*>(word)); });
  return result;
}

template <class Word>
bool compare_exchange(volatile Word* word, Word* expected, Word value, int order, const void* caller) {
  if (const Word present = __atomic_load_n(word, __ATOMIC_SEQ_CST); present != *expected) {
    load(word, caller);
    *expected = present;
    return false;
  }
  return update(word, order, caller, [&] {
    return __atomic_compare_exchange_n(word, expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
  });
}

/// A kernel's malloc or new gets a checked region. Null on the host, which goes on to the real allocator.
void* allocate_in_kernel(std::size_t bytes) {
  if (watch.is_paused || watch.kernel_stack_top == 0) return nullptr;
  const backend::Unobserved unobserved;
  const Region& region = add_region(Region::Space::kernel_heap, worker_device->ordinal, bytes);
  return std::memset(region.data(), worker_device->config.fill, bytes);
}

bool free_if_on_kernel_heap(void* memory) {
  const auto address = reinterpret_cast<std::uintptr_t>(memory);
  if (!reserved_bounds.contain(address)) return false;
  const backend::Unobserved unobserved;
  Actor::current().finish_deferred();
  Region* region = find_region(address).region;
  if (region == nullptr || region->space != Region::Space::kernel_heap) return false;
  free_region(*region);
  return true;
}

}  // namespace
}  // namespace polygpu::sim::check

using namespace polygpu::sim::check;

#define CALLER __builtin_return_address(0)

#define ACCESS_HOOK(name, bytes, kind) \
  void __tsan_##name##bytes(const void* memory) { observe<AccessKind::kind>(memory, bytes, CALLER); }
#define ACCESS_HOOKS(bytes)                                  \
  ACCESS_HOOK(read, bytes, read)                             \
  ACCESS_HOOK(write, bytes, write)                           \
  ACCESS_HOOK(unaligned_read, bytes, read)                   \
  ACCESS_HOOK(unaligned_write, bytes, write)                 \
  ACCESS_HOOK(volatile_read, bytes, volatile_read)           \
  ACCESS_HOOK(volatile_write, bytes, volatile_write)         \
  ACCESS_HOOK(unaligned_volatile_read, bytes, volatile_read) \
  ACCESS_HOOK(unaligned_volatile_write, bytes, volatile_write)

#define UPDATE_HOOK(bits, name, builtin)                                                        \
  std::uint##bits##_t __tsan_atomic##bits##_##name(volatile std::uint##bits##_t* word,          \
                                                   std::uint##bits##_t value, int order) {      \
    return update(word, order, CALLER, [&] { return builtin(word, value, __ATOMIC_SEQ_CST); }); \
  }
#define COMPARE_HOOK(bits, strength)                                                                 \
  int __tsan_atomic##bits##_compare_exchange_##strength(volatile std::uint##bits##_t* word,          \
                                                        std::uint##bits##_t* expected,               \
                                                        std::uint##bits##_t value, int order, int) { \
    return compare_exchange(word, expected, value, order, CALLER);                                   \
  }
#define ATOMIC_HOOKS(bits)                                                                         \
  std::uint##bits##_t __tsan_atomic##bits##_load(const volatile std::uint##bits##_t* word, int) {  \
    return load(word, CALLER);                                                                     \
  }                                                                                                \
  void __tsan_atomic##bits##_store(volatile std::uint##bits##_t* word, std::uint##bits##_t value,  \
                                   int order) {                                                    \
    before_write(word, order, CALLER);                                                             \
    __atomic_store_n(word, value, __ATOMIC_SEQ_CST);                                               \
  }                                                                                                \
  std::uint##bits##_t __tsan_atomic##bits##_compare_exchange_val(                                  \
      volatile std::uint##bits##_t* word, std::uint##bits##_t expected, std::uint##bits##_t value, \
      int order, int) {                                                                            \
    compare_exchange(word, &expected, value, order, CALLER);                                       \
    return expected;                                                                               \
  }                                                                                                \
  COMPARE_HOOK(bits, strong)                                                                       \
  COMPARE_HOOK(bits, weak)                                                                         \
  UPDATE_HOOK(bits, exchange, __atomic_exchange_n)                                                 \
  UPDATE_HOOK(bits, fetch_add, __atomic_fetch_add)                                                 \
  UPDATE_HOOK(bits, fetch_sub, __atomic_fetch_sub)                                                 \
  UPDATE_HOOK(bits, fetch_and, __atomic_fetch_and)                                                 \
  UPDATE_HOOK(bits, fetch_or, __atomic_fetch_or)                                                   \
  UPDATE_HOOK(bits, fetch_xor, __atomic_fetch_xor)                                                 \
  UPDATE_HOOK(bits, fetch_nand, __atomic_fetch_nand)

#define COPY_HOOK(name, real)                                 \
  void* name(void* to, const void* from, std::size_t bytes) { \
    observe<AccessKind::read>(from, bytes, CALLER);           \
    observe<AccessKind::write>(to, bytes, CALLER);            \
    return real(to, from, bytes);                             \
  }
#define FILL_HOOK(name)                                    \
  void* name(void* memory, int value, std::size_t bytes) { \
    observe<AccessKind::write>(memory, bytes, CALLER);     \
    return __real_memset(memory, value, bytes);            \
  }

#define ALLOCATION_HOOK(name)                                 \
  void* __real_##name(std::size_t);                           \
  void* __wrap_##name(std::size_t bytes) {                    \
    void* memory = allocate_in_kernel(bytes);                 \
    return memory != nullptr ? memory : __real_##name(bytes); \
  }
#define FREE_HOOK(name)                                         \
  void __real_##name(void*);                                    \
  void __wrap_##name(void* memory) {                            \
    if (!free_if_on_kernel_heap(memory)) __real_##name(memory); \
  }
#define SIZED_FREE_HOOK(name)                                          \
  void __real_##name(void*, std::size_t);                              \
  void __wrap_##name(void* memory, std::size_t bytes) {                \
    if (!free_if_on_kernel_heap(memory)) __real_##name(memory, bytes); \
  }

extern "C" {

ACCESS_HOOKS(1)
ACCESS_HOOKS(2)
ACCESS_HOOKS(4)
ACCESS_HOOKS(8)
ACCESS_HOOKS(16)
ATOMIC_HOOKS(8)
ATOMIC_HOOKS(16)
ATOMIC_HOOKS(32)
ATOMIC_HOOKS(64)

void __tsan_read_range(const void* memory, std::size_t bytes) {
  observe<AccessKind::read>(memory, bytes, CALLER);
}
void __tsan_write_range(const void* memory, std::size_t bytes) {
  observe<AccessKind::write>(memory, bytes, CALLER);
}
void __tsan_vptr_read(const void* memory) { observe<AccessKind::read>(memory, sizeof memory, CALLER); }
void __tsan_vptr_update(const void* memory, const void*) {
  observe<AccessKind::write>(memory, sizeof memory, CALLER);
}

void __tsan_atomic_thread_fence(int) {
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  if_observed([](Actor& actor) { actor.fence(); });
}

// The compiler calls these whatever it is told, and the checker has no use for them.
void __tsan_atomic_signal_fence(int) {}
void __tsan_init() {}
void __tsan_func_entry(const void*) {}
void __tsan_func_exit() {}

void* __real_memcpy(void*, const void*, std::size_t);
void* __real_memmove(void*, const void*, std::size_t);
void* __real_memset(void*, int, std::size_t);
COPY_HOOK(__wrap_memcpy, __real_memcpy)
COPY_HOOK(__tsan_memcpy, __real_memcpy)
COPY_HOOK(__wrap_memmove, __real_memmove)
COPY_HOOK(__tsan_memmove, __real_memmove)
FILL_HOOK(__wrap_memset)
FILL_HOOK(__tsan_memset)

int __real_memcmp(const void*, const void*, std::size_t);
int __wrap_memcmp(const void* one, const void* other, std::size_t bytes) {
  observe<AccessKind::read>(one, bytes, CALLER);
  observe<AccessKind::read>(other, bytes, CALLER);
  return __real_memcmp(one, other, bytes);
}

// malloc, and the forms of new and delete.
ALLOCATION_HOOK(malloc)
ALLOCATION_HOOK(_Znwm)
ALLOCATION_HOOK(_Znam)
FREE_HOOK(free)
FREE_HOOK(_ZdlPv)
FREE_HOOK(_ZdaPv)
SIZED_FREE_HOOK(_ZdlPvm)
SIZED_FREE_HOOK(_ZdaPvm)

}  // extern "C"
