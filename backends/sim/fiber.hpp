// Stacks to switch between on one host thread, over Boost.Context's primitives.
#pragma once

#include <boost/context/detail/fcontext.hpp>

#include <cstddef>

#if defined(__SANITIZE_ADDRESS__)
#define POLYGPU_SIM_ASAN
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define POLYGPU_SIM_ASAN
#endif
#endif

namespace polygpu::sim {

class Fiber {
 public:
  using Entry = void (*)();

  /// Stands for the stack of whichever host thread switches away from it.
  Fiber() = default;
  /// `entry` must never return. `number` staggers the stacks, whose tops would otherwise share a cache set.
  Fiber(Entry entry, std::size_t number);
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber();

  /// Suspends this fiber, which is the running one, until another switches back to it.
  void switch_to(Fiber& next) {
    next.resumed_by_ = this;
    announce_leaving(next);
    arrive(boost::context::detail::jump_fcontext(next.context_, &next));
  }

 private:
  static void begin(boost::context::detail::transfer_t transfer);

  void arrive(boost::context::detail::transfer_t transfer) {
    resumed_by_->context_ = transfer.fctx;
    announce_arrival();
  }

#ifdef POLYGPU_SIM_ASAN
  void announce_leaving(const Fiber& next);
  void announce_arrival();
  void* fake_stack_ = nullptr;
#else
  void announce_leaving(const Fiber&) {}
  void announce_arrival() {}
#endif

  boost::context::detail::fcontext_t context_ = nullptr;
  Fiber* resumed_by_ = nullptr;
  Entry entry_ = nullptr;
  const void* stack_ = nullptr;
  std::size_t stack_bytes_ = 0;
};

}  // namespace polygpu::sim
