// The host's threads and locks. These definitions take the place of the C library's, also for the C++
// library. In a library that is loaded at run time they come too late for that. There they serve the
// library's own calls, and the linker's --wrap sends here what the C++ library would have called them for.
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>

#include <cerrno>
#include <condition_variable>
#include <memory>
#include <system_error>
#include <thread>
#include <utility>

#include "sim/check/hooks.hpp"

namespace polygpu::sim::check {

/// What libstdc++ runs on a new thread. Its own name for this is private. In an unnamed
/// namespace, the compiler would conclude that nothing derives from it.
struct ThreadBody {
  virtual ~ThreadBody() = default;
  virtual void run() = 0;
};

}  // namespace polygpu::sim::check

using namespace polygpu::sim::check;
using polygpu::backend::Unobserved;
using polygpu::backend::watch;

namespace {

// The C library's own function, cached in `found`: a static with a guard would come back here. Condition
// variables also have an older form under the same name, so theirs are asked for by version.
void* find_next(std::atomic<void*>& found, const char* name) {
  if (found.load(std::memory_order_relaxed) != nullptr) return found;
  constexpr char condition_prefix[] = "pthread_cond_";
  // Not RTLD_NEXT: a shared runtime may come after the C library, or before another library's jump to here.
  void* library = dlopen("libpthread.so.0", RTLD_LAZY);
  void* function = nullptr;
  if (__builtin_strncmp(name, condition_prefix, sizeof condition_prefix - 1) == 0)
    function = dlvsym(library, name, "GLIBC_2.3.2");
  if (function == nullptr) function = dlsym(library, name);
  found = function;
  return function;
}

// ".protected" binds a shared library's own calls to our definition.
#define REAL(name)                                                     \
  [] {                                                                 \
    asm(".protected " #name);                                          \
    const Unobserved unobserved;                                       \
    static constinit std::atomic<void*> found = nullptr;               \
    return reinterpret_cast<decltype(&name)>(find_next(found, #name)); \
  }()

int acquire_if_done(const volatile void* object, int error) {
  if (error == 0 || error == EOWNERDEAD) note_acquire(const_cast<const void*>(object));
  return error;
}

/// The object that a thread releases when it ends, and that joining it acquires.
const void* exit_object_of(pthread_t thread) {
  return reinterpret_cast<const void*>(thread);  // NOLINT(performance-no-int-to-ptr)
}

/// What pthread_create hands to the new thread, which deletes it.
struct ThreadStart {
  void* (*function)(void*);
  void* argument;
  VectorClock inherited;
};

/// Tells the checker that the thread ends. It does so in a destructor, since pthread_exit unwinds.
struct ThreadExit {
  ThreadExit() = default;
  ThreadExit(const ThreadExit&) = delete;
  ThreadExit& operator=(const ThreadExit&) = delete;
  ~ThreadExit() {
    note_release(exit_object_of(pthread_self()));
    watch.is_paused = true;
    Actor::retire_own();
  }
};

void* run_thread(void* data) {
  ThreadStart start{};
  if_observed([&](Actor& actor) {
    const std::unique_ptr<ThreadStart> given(static_cast<ThreadStart*>(data));
    start = std::move(*given);
    actor.join(start.inherited);
  });
  const ThreadExit on_exit;
  return start.function(start.argument);
}

void* run_thread_body(void* data) {
  std::unique_ptr<ThreadBody>(static_cast<ThreadBody*>(data))->run();
  return nullptr;
}

/// The arguments of the thread's pthread_once, whose callback can be given none.
struct Once {
  pthread_once_t* flag;
  void (*function)();
};
thread_local constinit Once pending_once{};

}  // namespace

#define ACQUIRES(name, Object, suffix) \
  int name(Object* object) suffix { return acquire_if_done(object, REAL(name)(object)); }
#define ACQUIRES_IN_TIME(timed, clocked, Object, suffix)                      \
  int timed(Object* object, const timespec* time) suffix {                    \
    return acquire_if_done(object, REAL(timed)(object, time));                \
  }                                                                           \
  int clocked(Object* object, clockid_t clock, const timespec* time) suffix { \
    return acquire_if_done(object, REAL(clocked)(object, clock, time));       \
  }
#define RELEASES(name, Object)                                                        \
  int name(Object* object) noexcept {                                                 \
    note_release(const_cast<const void*>(static_cast<const volatile void*>(object))); \
    return REAL(name)(object);                                                        \
  }
#define WAITS(name, parameters, arguments)  \
  int name parameters {                     \
    note_release(mutex);                    \
    const int error = REAL(name) arguments; \
    note_acquire(mutex);                    \
    return error;                           \
  }

extern "C" {

int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*function)(void*),
                   void* argument) noexcept {
  ThreadStart* start = nullptr;
  if_observed([&](Actor& actor) {
    start = new (std::nothrow) ThreadStart{function, argument, actor.release_clock()};
  });
  if (start == nullptr) return REAL(pthread_create)(thread, attributes, function, argument);
  const int error = REAL(pthread_create)(thread, attributes, run_thread, start);
  if (error != 0) delete start;
  return error;
}

int pthread_join(pthread_t thread, void** result) {
  return acquire_if_done(exit_object_of(thread), REAL(pthread_join)(thread, result));
}

int pthread_once(pthread_once_t* flag, void (*function)()) {
  pending_once = {flag, function};
  return acquire_if_done(flag, REAL(pthread_once)(flag, [] {
                           const Once once = pending_once;
                           once.function();
                           note_release(once.flag);
                         }));
}

int pthread_barrier_wait(pthread_barrier_t* barrier) noexcept {
  note_release(barrier);
  const int result = REAL(pthread_barrier_wait)(barrier);
  note_acquire(barrier);
  return result;
}

ACQUIRES(pthread_mutex_lock, pthread_mutex_t, noexcept)
ACQUIRES(pthread_mutex_trylock, pthread_mutex_t, noexcept)
ACQUIRES_IN_TIME(pthread_mutex_timedlock, pthread_mutex_clocklock, pthread_mutex_t, noexcept)
RELEASES(pthread_mutex_unlock, pthread_mutex_t)

ACQUIRES(pthread_rwlock_rdlock, pthread_rwlock_t, noexcept)
ACQUIRES(pthread_rwlock_wrlock, pthread_rwlock_t, noexcept)
ACQUIRES(pthread_rwlock_tryrdlock, pthread_rwlock_t, noexcept)
ACQUIRES(pthread_rwlock_trywrlock, pthread_rwlock_t, noexcept)
ACQUIRES_IN_TIME(pthread_rwlock_timedrdlock, pthread_rwlock_clockrdlock, pthread_rwlock_t, noexcept)
ACQUIRES_IN_TIME(pthread_rwlock_timedwrlock, pthread_rwlock_clockwrlock, pthread_rwlock_t, noexcept)
RELEASES(pthread_rwlock_unlock, pthread_rwlock_t)

ACQUIRES(pthread_spin_lock, pthread_spinlock_t, noexcept)
ACQUIRES(pthread_spin_trylock, pthread_spinlock_t, noexcept)
RELEASES(pthread_spin_unlock, pthread_spinlock_t)

ACQUIRES(sem_wait, sem_t, )
ACQUIRES(sem_trywait, sem_t, noexcept)
ACQUIRES_IN_TIME(sem_timedwait, sem_clockwait, sem_t, )
RELEASES(sem_post, sem_t)

WAITS(pthread_cond_wait, (pthread_cond_t * condition, pthread_mutex_t* mutex), (condition, mutex))
WAITS(pthread_cond_timedwait, (pthread_cond_t * condition, pthread_mutex_t* mutex, const timespec* time),
      (condition, mutex, time))
WAITS(pthread_cond_clockwait,
      (pthread_cond_t * condition, pthread_mutex_t* mutex, clockid_t clock, const timespec* time),
      (condition, mutex, clock, time))

// The guards of statics, by the linker's --wrap.
int __real___cxa_guard_acquire(void*);
void __real___cxa_guard_release(void*);

int __wrap___cxa_guard_acquire(void* guard) {
  const int must_initialize = __real___cxa_guard_acquire(guard);
  if (must_initialize == 0) note_acquire(guard);
  return must_initialize;
}

void __wrap___cxa_guard_release(void* guard) {
  note_release(guard);
  __real___cxa_guard_release(guard);
}

// std::thread's start and join, and std::condition_variable's wait.
#ifdef __GLIBCXX__
void __wrap__ZNSt6thread15_M_start_threadESt10unique_ptrINS_6_StateESt14default_deleteIS1_EEPFvvE(
    pthread_t* thread, std::unique_ptr<ThreadBody> body, void (*)()) {
  const int error = pthread_create(thread, nullptr, run_thread_body, body.get());
  if (error != 0) throw std::system_error(error, std::generic_category());
  [[maybe_unused]] const ThreadBody* the_threads_own = body.release();
}

void __real__ZNSt6thread4joinEv(std::thread*);
void __wrap__ZNSt6thread4joinEv(std::thread* thread) {
  const void* exit_object = exit_object_of(thread->native_handle());
  __real__ZNSt6thread4joinEv(thread);
  note_acquire(exit_object);
}

void __wrap__ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE(std::condition_variable* condition,
                                                                      std::unique_lock<std::mutex>& lock) {
  pthread_cond_wait(condition->native_handle(), lock.mutex()->native_handle());
}
#endif

}  // extern "C"
