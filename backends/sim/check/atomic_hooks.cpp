// The atomics that the checker carries out: a kernel's, which have scopes, and those of C++ and of the
// compiler, which code that is compiled with -fsanitize=thread calls.
#include <polygpu/sim/atomic_words.hpp>

#include <cstdint>
#include <functional>

#include "sim/check/hooks.hpp"

namespace polygpu::sim::check {
namespace {

/// How the program has called an atomic.
struct AtomicCall {
  AtomicScope scope;
  const void* return_address;
  int order = __ATOMIC_RELAXED;
};

bool is_release_order(int order) {
  return order != __ATOMIC_RELAXED && order != __ATOMIC_CONSUME && order != __ATOMIC_ACQUIRE;
}

template <class Word, class CarryOut>
void run_atomic(const volatile Word* word, AtomicCall call, CarryOut carry_out) {
  const auto address = reinterpret_cast<std::uintptr_t>(word);
  // In a kernel, one byte outside all allocations is a static's guard.
  const bool is_guard =
      sizeof(Word) == 1 && !reserved_bounds.contain(address) && !borrowed_bounds.contain(address);
  const bool is_in_kernel = backend::watch.kernel_stack_top != 0;
  if (backend::watch.is_paused || (is_in_kernel && (is_guard || !needs_check(address)))) {
    carry_out();
    return;
  }
  const backend::Unobserved unobserved;
  Actor::current().atomic({word, sizeof(Word), call.scope, call.return_address, is_release_order(call.order)},
                          std::ref(carry_out));
}

template <class Word>
Word run_load(const volatile Word* word, AtomicCall call) {
  Word value = 0;
  run_atomic(word, call, [&] {
    value = __atomic_load_n(word, __ATOMIC_SEQ_CST);
    return Atomic::Outcome{Atomic::Effect::load};
  });
  return value;
}

/// `change` may be called again, since code that the checker does not see takes no lock.
template <class Word, class Change>
atomic_words::Update<Word> run_write(volatile Word* word, AtomicCall call, Atomic::Effect effect,
                                     Change change) {
  atomic_words::Update<Word> done{};
  run_atomic(word, call, [&] {
    done.before = __atomic_load_n(word, __ATOMIC_SEQ_CST);
    do {
      done.after = static_cast<Word>(change(done.before));
    } while (!__atomic_compare_exchange_n(word, &done.before, done.after, true, __ATOMIC_SEQ_CST,
                                          __ATOMIC_SEQ_CST));
    return Atomic::Outcome{effect};
  });
  return done;
}

template <class Word>
Word run_replace(volatile Word* word, AtomicCall call, Atomic::Effect effect, Word value) {
  return run_write(word, call, effect, [&](Word) { return value; }).before;
}

template <class Word>
Word run_compare_exchange(volatile Word* word, AtomicCall call, Word expected, Word value) {
  Word found = expected;
  run_atomic(word, call, [&] {
    const bool is_exchanged =
        __atomic_compare_exchange_n(word, &found, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    return Atomic::Outcome{is_exchanged ? Atomic::Effect::update : Atomic::Effect::load, {{expected, found}}};
  });
  return found;
}

void run_fence(AtomicScope scope) {
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  if_observed([&](Actor& actor) { actor.fence(scope); });
}

}  // namespace
}  // namespace polygpu::sim::check

using namespace polygpu::sim::check;
using polygpu::sim::AtomicScope;

#define IN_SCOPE {scope, __builtin_return_address(0)}
#define WITH_ORDER(order) {AtomicScope::system, __builtin_return_address(0), order}

namespace polygpu::sim::atomic_words {

template <class Word>
Word load(const void* word, AtomicScope scope) {
  return run_load(static_cast<const Word*>(word), IN_SCOPE);
}

template <class Word>
void store(void* word, AtomicScope scope, Word value) {
  run_replace(static_cast<Word*>(word), IN_SCOPE, Atomic::Effect::store, value);
}

template <class Word>
Word exchange(void* word, AtomicScope scope, Word value) {
  return run_replace(static_cast<Word*>(word), IN_SCOPE, Atomic::Effect::exchange, value);
}

template <class Word>
Word compare_exchange(void* word, AtomicScope scope, Word expected, Word value) {
  return run_compare_exchange(static_cast<Word*>(word), IN_SCOPE, expected, value);
}

template <class Word>
Update<Word> update(void* word, AtomicScope scope, Word (*change)(const void*, Word), const void* context) {
  return run_write(static_cast<Word*>(word), IN_SCOPE, Atomic::Effect::update,
                   [&](Word old) { return change(context, old); });
}

void fence(AtomicScope scope) { run_fence(scope); }

#define INSTANTIATE(Word)                                         \
  template Word load<Word>(const void*, AtomicScope);             \
  template void store(void*, AtomicScope, Word);                  \
  template Word exchange(void*, AtomicScope, Word);               \
  template Word compare_exchange(void*, AtomicScope, Word, Word); \
  template Update<Word> update(void*, AtomicScope, Word (*)(const void*, Word), const void*);
INSTANTIATE(std::uint8_t)
INSTANTIATE(std::uint16_t)
INSTANTIATE(std::uint32_t)
INSTANTIATE(std::uint64_t)

}  // namespace polygpu::sim::atomic_words

#define UPDATE_HOOK(Word, prefix, name, result)                                                           \
  Word prefix##_##name(volatile Word* word, Word value, int order) {                                      \
    return run_write(word, WITH_ORDER(order), Atomic::Effect::update, [&](Word old) { return (result); }) \
        .before;                                                                                          \
  }
#define COMPARE_HOOK(Word, prefix, strength)                                                           \
  int prefix##_compare_exchange_##strength(volatile Word* word, Word* expected, Word value, int order, \
                                           int) {                                                      \
    const Word guess = *expected;                                                                      \
    const Word found = run_compare_exchange(word, WITH_ORDER(order), guess, value);                    \
    if (found != guess) *expected = found;                                                             \
    return found == guess;                                                                             \
  }
#define ATOMIC_HOOKS(Word, prefix)                                                                     \
  Word prefix##_load(const volatile Word* word, int) {                                                 \
    return run_load(word, WITH_ORDER(__ATOMIC_RELAXED));                                               \
  }                                                                                                    \
  void prefix##_store(volatile Word* word, Word value, int order) {                                    \
    run_replace(word, WITH_ORDER(order), Atomic::Effect::store, value);                                \
  }                                                                                                    \
  Word prefix##_exchange(volatile Word* word, Word value, int order) {                                 \
    return run_replace(word, WITH_ORDER(order), Atomic::Effect::exchange, value);                      \
  }                                                                                                    \
  Word prefix##_compare_exchange_val(volatile Word* word, Word expected, Word value, int order, int) { \
    return run_compare_exchange(word, WITH_ORDER(order), expected, value);                             \
  }                                                                                                    \
  COMPARE_HOOK(Word, prefix, strong)                                                                   \
  COMPARE_HOOK(Word, prefix, weak)                                                                     \
  UPDATE_HOOK(Word, prefix, fetch_add, old + value)                                                    \
  UPDATE_HOOK(Word, prefix, fetch_sub, old - value)                                                    \
  UPDATE_HOOK(Word, prefix, fetch_and, (old & value))                                                  \
  UPDATE_HOOK(Word, prefix, fetch_or, old | value)                                                     \
  UPDATE_HOOK(Word, prefix, fetch_xor, old ^ value)                                                    \
  UPDATE_HOOK(Word, prefix, fetch_nand, ~(old & value))

extern "C" {

ATOMIC_HOOKS(std::uint8_t, __tsan_atomic8)
ATOMIC_HOOKS(std::uint16_t, __tsan_atomic16)
ATOMIC_HOOKS(std::uint32_t, __tsan_atomic32)
ATOMIC_HOOKS(std::uint64_t, __tsan_atomic64)

// Every atomic load acquires, so a fence matters only if it releases.
void __tsan_atomic_thread_fence(int order) {
  if (is_release_order(order)) return run_fence(AtomicScope::system);
  __atomic_thread_fence(__ATOMIC_ACQUIRE);
}
void __tsan_atomic_signal_fence(int) {}

}  // extern "C"
