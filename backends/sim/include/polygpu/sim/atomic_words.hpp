// The atomic operations on unsigned integers that all of a kernel's atomics come down to. The checker carries
// them out itself, as relaxed ones with their scopes. Elsewhere they are the CPU's strongest, since the
// thread sanitizer cannot see fences.
#pragma once

#include <polygpu/sim/scope.hpp>

namespace polygpu::sim::atomic_words {

template <class Word>
struct Update {
  Word before, after;
};

#ifdef POLYGPU_CHECK

template <class Word>
Word load(const void* word, AtomicScope scope);
template <class Word>
void store(void* word, AtomicScope scope, Word value);
template <class Word>
Word exchange(void* word, AtomicScope scope, Word value);
/// Returns what the word held.
template <class Word>
Word compare_exchange(void* word, AtomicScope scope, Word expected, Word value);
template <class Word>
Update<Word> update(void* word, AtomicScope scope, Word (*change)(const void* context, Word),
                    const void* context);
void fence(AtomicScope scope);

template <class Word, class Change>
[[gnu::always_inline]] inline Update<Word> update(void* word, AtomicScope scope, const Change& change) {
  const auto call = [](const void* context, Word old) { return (*static_cast<const Change*>(context))(old); };
  return update<Word>(word, scope, call, &change);
}

#else

template <class Word>
[[gnu::always_inline]] inline Word load(const void* word, AtomicScope) {
  return __atomic_load_n(static_cast<const Word*>(word), __ATOMIC_SEQ_CST);
}

template <class Word>
[[gnu::always_inline]] inline void store(void* word, AtomicScope, Word value) {
  __atomic_store_n(static_cast<Word*>(word), value, __ATOMIC_SEQ_CST);
}

template <class Word>
[[gnu::always_inline]] inline Word exchange(void* word, AtomicScope, Word value) {
  return __atomic_exchange_n(static_cast<Word*>(word), value, __ATOMIC_SEQ_CST);
}

template <class Word>
[[gnu::always_inline]] inline Word compare_exchange(void* word, AtomicScope scope, Word expected,
                                                    Word value) {
  Word before = load<Word>(word, scope);  // so that a spinning thread does not keep taking the cache line
  if (before == expected)
    __atomic_compare_exchange_n(static_cast<Word*>(word), &before, value, false, __ATOMIC_SEQ_CST,
                                __ATOMIC_SEQ_CST);
  return before;
}

template <class Word, class Change>
[[gnu::always_inline]] inline Update<Word> update(void* word, AtomicScope scope, const Change& change) {
  Update<Word> done{load<Word>(word, scope), 0};
  do {
    done.after = change(done.before);
  } while (!__atomic_compare_exchange_n(static_cast<Word*>(word), &done.before, done.after, true,
                                        __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST));
  return done;
}

inline void fence(AtomicScope) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

#endif

}  // namespace polygpu::sim::atomic_words
