// GCC's OpenMP runtime synchronizes with futexes of its own, so the linker's --wrap sends its calls here.
// Only a program that uses OpenMP links this file.
#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "sim/check/hooks.hpp"

using namespace polygpu::sim::check;

namespace {

using Body = void (*)(void*);

/// One parallel region, on the stack of the thread that opens it. The `char` members hold nothing: their
/// addresses are the objects that the team's threads release and acquire. Nothing in it changes, so it has no
/// lock.
struct Team {
  Body body;
  void* data;
  char start{}, end{}, tasks{}, ordered{};
  /// In turns, since a quick thread may be at the next barrier before a slow one has left this one.
  std::array<char, 2> barriers{};
};

/// A thread's place in its innermost team.
struct Member {
  Team* team = nullptr;
  unsigned barriers = 0;
};
thread_local constinit Member member;
constinit Team outside_any_team{};
constinit char unnamed_critical_section, atomic_section;

Team& team() { return member.team != nullptr ? *member.team : outside_any_team; }

void run_member(void* data) {
  auto& joined = *static_cast<Team*>(data);
  const Member outer = std::exchange(member, {&joined});
  note_acquire(&joined.start);
  joined.body(joined.data);
  note_release(&joined.end);
  member = outer;
}

template <class Real, class... Rest>
void run_team(Real real, Body body, void* data, Rest... rest) {
  Team formed{body, data};
  note_release(&formed.start);
  real(run_member, &formed, rest...);
  note_acquire(&formed.end);
  note_acquire(&formed.tasks);
}

/// For its lifetime, the thread is in a barrier.
class BarrierScope {
 public:
  BarrierScope() { note_release(place_); }
  BarrierScope(const BarrierScope&) = delete;
  BarrierScope& operator=(const BarrierScope&) = delete;
  ~BarrierScope() {
    note_acquire(place_);
    note_acquire(&team().tasks);
  }

 private:
  const void* place_ = &team().barriers.at(member.barriers++ % 2);
};

/// A header that is put before a task's own data, which begins at `offset`. All of a team's tasks are taken
/// to be ordered as they ran.
struct Task {
  Body body;
  const void* sync_object;
  void* data;
  void (*copy)(void*, void*);
  std::size_t offset, bytes;
};

void copy_task(void* to, void* from) {
  const Task& task = *new (to) Task(*static_cast<Task*>(from));
  void* own = static_cast<std::byte*>(to) + task.offset;
  if (task.copy != nullptr) {
    task.copy(own, task.data);
  } else {
    std::memcpy(own, task.data, task.bytes);
  }
  note_release(task.sync_object);
}

void run_task(void* data) {
  const Task& task = *static_cast<Task*>(data);
  note_acquire(task.sync_object);
  task.body(static_cast<std::byte*>(data) + task.offset);
  note_release(task.sync_object);
}

}  // namespace

#define UNPACK(...) __VA_ARGS__
#define TEAM(name, parameters, arguments)                                               \
  void __real_GOMP_##name(Body, void*, unsigned, UNPACK parameters);                    \
  void __wrap_GOMP_##name(Body body, void* data, unsigned threads, UNPACK parameters) { \
    run_team(__real_GOMP_##name, body, data, threads, UNPACK arguments);                \
  }
#define CHUNKED_LOOP(name)                                                                  \
  TEAM(parallel_loop_##name, (long first, long end, long step, long chunk, unsigned flags), \
       (first, end, step, chunk, flags))
#define LOOP(name) \
  TEAM(parallel_loop_##name, (long first, long end, long step, unsigned flags), (first, end, step, flags))
#define BARRIER(name)               \
  void __real_GOMP_##name();        \
  void __wrap_GOMP_##name() {       \
    const BarrierScope sync_object; \
    __real_GOMP_##name();           \
  }
#define ENTER(name, parameter, argument, object) \
  void __real_##name parameter;                  \
  void __wrap_##name parameter {                 \
    __real_##name argument;                      \
    note_acquire(object);                        \
  }
#define LEAVE(name, parameter, argument, object) \
  void __real_##name parameter;                  \
  void __wrap_##name parameter {                 \
    note_release(object);                        \
    __real_##name argument;                      \
  }
#define SECTION(enter, leave, ...) ENTER(enter, __VA_ARGS__) LEAVE(leave, __VA_ARGS__)

extern "C" {

TEAM(parallel, (unsigned flags), (flags))
TEAM(parallel_sections, (unsigned count, unsigned flags), (count, flags))
CHUNKED_LOOP(dynamic)
CHUNKED_LOOP(guided)
CHUNKED_LOOP(nonmonotonic_dynamic)
CHUNKED_LOOP(nonmonotonic_guided)
LOOP(runtime)
LOOP(nonmonotonic_runtime)
LOOP(maybe_nonmonotonic_runtime)

BARRIER(barrier)
BARRIER(loop_end)
BARRIER(sections_end)

SECTION(GOMP_critical_start, GOMP_critical_end, (), (), &unnamed_critical_section)
SECTION(GOMP_critical_name_start, GOMP_critical_name_end, (void* name), (name), name)
SECTION(GOMP_atomic_start, GOMP_atomic_end, (), (), &atomic_section)
SECTION(GOMP_ordered_start, GOMP_ordered_end, (), (), &team().ordered)
SECTION(omp_set_lock, omp_unset_lock, (void* lock), (lock), lock)
SECTION(omp_set_nest_lock, omp_unset_nest_lock, (void* lock), (lock), lock)
ENTER(GOMP_taskwait, (), (), &team().tasks)
ENTER(GOMP_taskgroup_end, (), (), &team().tasks)

int __real_omp_test_lock(void*);
int __wrap_omp_test_lock(void* lock) {
  const int is_taken = __real_omp_test_lock(lock);
  if (is_taken != 0) note_acquire(lock);
  return is_taken;
}

void __real_GOMP_task(Body, void*, void (*)(void*, void*), long, long, bool, unsigned, void**, int, void*);
void __wrap_GOMP_task(Body body, void* data, void (*copy)(void*, void*), long bytes, long alignment,
                      bool may_defer, unsigned flags, void** dependences, int priority, void* detach) {
  // A power of two, so that the task's data stays aligned behind the header.
  constexpr long header_bytes = 64;
  static_assert(sizeof(Task) <= header_bytes);
  const long wider = std::max(alignment, header_bytes);
  Task task{
      body, &team().tasks, data, copy, static_cast<std::size_t>(wider), static_cast<std::size_t>(bytes)};
  __real_GOMP_task(run_task, &task, copy_task, wider + bytes, wider, may_defer, flags, dependences, priority,
                   detach);
}

}  // extern "C"
