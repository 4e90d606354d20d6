#include "sim/kernel/fiber.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>

#ifdef POLYGPU_SIM_ASAN
#include <sanitizer/asan_interface.h>
#endif

namespace polygpu::sim {
namespace {

// A CUDA thread may have 512 KiB of local memory. Only the pages that are touched cost anything. An odd
// number of pages spreads the stacks over the sets of the TLB.
constexpr std::size_t fiber_stack_bytes = std::size_t{644} << 10;
// Each guard page splits a mapping, and Linux allows a process 65530 of those by default.
constexpr int max_guard_pages = 16384;
// The tops of the stacks are staggered over this many places, an odd number of 64-byte cache lines apart.
constexpr std::size_t stack_stagger_places = 128;
constexpr std::size_t stack_stagger_bytes = std::size_t{7} * 64;

void* map_fiber_stack() {
  void* stack = mmap(nullptr, fiber_stack_bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (stack == MAP_FAILED) return nullptr;
  madvise(stack, fiber_stack_bytes, MADV_NOHUGEPAGE);
  static std::atomic<int> guard_pages = 0;
  if (guard_pages++ < max_guard_pages)
    mprotect(stack, static_cast<std::size_t>(sysconf(_SC_PAGESIZE)), PROT_NONE);
  return stack;
}

}  // namespace

Fiber::Fiber(Entry entry, std::size_t number)
    : entry_(entry),
      stack_(map_fiber_stack()),
      stack_bytes_(fiber_stack_bytes),
      usable_bytes_(fiber_stack_bytes - number % stack_stagger_places * stack_stagger_bytes) {
  if (stack_ == nullptr) throw std::bad_alloc();
  restart();
}

void Fiber::restart() {
#ifdef POLYGPU_SIM_ASAN
  if (context_ != nullptr) __asan_unpoison_memory_region(stack_, stack_bytes_);
#endif
  context_ = make_context({static_cast<std::byte*>(const_cast<void*>(stack_)), usable_bytes_}, begin, this);
}

Fiber::~Fiber() {
  if (entry_ == nullptr) return;
#ifdef POLYGPU_SIM_ASAN
  __asan_unpoison_memory_region(stack_, stack_bytes_);
#endif
  munmap(const_cast<void*>(stack_), stack_bytes_);
}

void Fiber::begin(void* fiber) {
  auto& self = *static_cast<Fiber*>(fiber);
  self.announce_arrival();
  self.entry_();
  std::abort();
}

#ifdef POLYGPU_SIM_ASAN

void Fiber::announce_leaving(Fiber& next) {
  next.resumed_by_ = this;
  __sanitizer_start_switch_fiber(&fake_stack_, next.stack_, next.stack_bytes_);
}

void Fiber::announce_arrival() {
  __sanitizer_finish_switch_fiber(fake_stack_, &resumed_by_->stack_, &resumed_by_->stack_bytes_);
}

#endif

}  // namespace polygpu::sim
