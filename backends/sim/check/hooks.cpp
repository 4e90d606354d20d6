// What code that is compiled with -fsanitize=thread calls for each plain or volatile access, and the C
// library's functions that the linker's --wrap sends here.
#include "sim/check/hooks.hpp"

#include <polygpu/sim/kernel.hpp>

#include <cstring>

#include "sim/machine/device.hpp"

namespace polygpu::sim::check {
namespace {

using backend::watch;

template <AccessKind kind>
[[gnu::noinline, gnu::flatten]] void check_access(std::uintptr_t address, std::size_t bytes,
                                                  const void* caller) {
  watch.is_paused = true;
  Actor& actor = Actor::current();
  if constexpr (is_volatile(kind)) {
    actor.volatile_access(address, bytes, kind, caller);
  } else if (!actor.try_fast_path(address, bytes, kind, caller)) {
    actor.access(address, bytes, kind, caller);
  }
  watch.is_paused = false;
}

template <AccessKind kind>
[[gnu::always_inline]] inline void observe(const volatile void* memory, std::size_t bytes,
                                           const void* caller) {
  const auto address = reinterpret_cast<std::uintptr_t>(memory);
  if (bytes == 0 || !needs_check(address)) return;
  check_access<kind>(address, bytes, caller);
}

void observe_copy(void* to, const void* from, std::size_t bytes, const void* caller) {
  const auto target = reinterpret_cast<std::uintptr_t>(to);
  const auto source = reinterpret_cast<std::uintptr_t>(from);
  if (bytes != 0 && needs_check(target) && needs_check(source))
    return if_observed([&](Actor& actor) { actor.copy(target, source, bytes, caller); });
  observe<AccessKind::read>(from, bytes, caller);
  observe<AccessKind::write>(to, bytes, caller);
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

#define COPY_HOOK(name, real)                                 \
  void* name(void* to, const void* from, std::size_t bytes) { \
    observe_copy(to, from, bytes, CALLER);                    \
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

// The compiler calls these whatever it is told, and the checker has no use for them.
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
