#include <algorithm>
#include <array>
#include <set>

#include "program.hpp"

namespace oracle {
namespace {

/// Makes one program. Each has tastes of its own, so that some are all warp operations and some all flags.
class Generator {
 public:
  explicit Generator(std::mt19937& random) : random_(random) {}

  Program make() {
    for (unsigned count = 1 + below(4); count > 0; --count) program_.kernels.push_back(make_kernel());
    program_.host.first = next_step();
    for (unsigned kernel = 0; kernel < program_.kernels.size(); ++kernel) {
      add({.action = Action::launch, .stream = below(stream_count), .kernel_or_event = kernel});
      while (one_in(2)) add_host_step();
    }
    program_.host.end = next_step();
    return program_;
  }

 private:
  unsigned below(std::size_t limit) { return static_cast<unsigned>(random_() % limit); }
  bool one_in(unsigned odds) { return below(odds) == 0; }
  template <class Choice>
  Choice any_of(std::initializer_list<Choice> choices) {
    return choices.begin()[below(choices.size())];
  }
  [[nodiscard]] unsigned next_step() const { return static_cast<unsigned>(program_.steps.size()); }
  void add(const Step& step) { program_.steps.push_back(step); }

  Scope any_scope() { return one_in(odd_scope_odds_) ? static_cast<Scope>(below(3)) : usual_scope_; }

  Step on_data(Action action) {
    const unsigned bytes = 1U << below(5);
    return {.action = action, .offset = below(busy_bytes_) / bytes * bytes, .bytes = bytes};
  }
  Step on_flag(Action action) {
    const unsigned flag = one_in(3) ? below(flag_count) : 0;
    return {.action = action,
            .scope = any_scope(),
            .offset = data_bytes + flag * flag_bytes,
            .bytes = flag_bytes};
  }

  void add_host_step() {
    const unsigned stream = below(stream_count);
    Step step;
    switch (below(7)) {
      case 0: step = on_data(any_of({Action::read, Action::write})); break;
      case 1: step = on_data(any_of({Action::fill, Action::download, Action::download})); break;
      case 2: step = on_flag(any_of({Action::load, Action::load, Action::store, Action::exchange})); break;
      case 3: step.action = Action::synchronize; break;
      case 4: step.action = Action::wait_for_event; break;
      default: step.action = Action::record_event;
    }
    step.scope = Scope::system;
    step.stream = stream;
    step.kernel_or_event = below(event_count);
    add(step);
    if (step.action != Action::record_event || one_in(3)) return;
    add({.action = Action::wait_for_event,
         .stream = below(stream_count),
         .kernel_or_event = step.kernel_or_event});
  }

  Kernel make_kernel() {
    kernel_ = {.blocks = 1 + below(max_blocks),
               .threads = any_of({1U, 2U, 3U, 4U, 5U, 5U, 32U, 34U, 35U, 66U}),
               .uses_shared = one_in(3),
               .is_cooperative = one_in(16),
               .scripts = {}};
    const unsigned phases = kernel_.is_cooperative ? 2 + below(2) : 1;
    for (unsigned block = 0; block < kernel_.blocks; ++block) {
      choose_cast();
      kernel_.scripts[block].first = next_step();
      for (unsigned phase = 0; phase < phases; ++phase) {
        if (phase != 0) add({.action = Action::grid_barrier});
        add_phase();
      }
      kernel_.scripts[block].end = next_step();
    }
    return kernel_;
  }

  /// A few of the block's threads, most near the edge of a warp, take nearly all the steps.
  void choose_cast() {
    std::set<unsigned> chosen;
    for (unsigned count = 1 + below(6); count > 0; --count)
      chosen.insert((one_in(2) ? below(4) : warp_size - 2 + below(5)) % kernel_.threads);
    cast_.assign(chosen.begin(), chosen.end());
    actor_ = cast_.front();
  }

  unsigned next_actor() {
    if (one_in(2)) actor_ = cast_[below(cast_.size())];
    return actor_;
  }

  void add_by(unsigned thread, Step step) {
    step.thread = thread;
    step.is_shared = kernel_.uses_shared && step.bytes != 0 && one_in(2);
    add(step);
  }

  void add_phase() {
    if (!one_in(flag_odds_ * 2)) add_some(below(2));
    if (one_in(flag_odds_)) add_acquire();
    add_some(below(length_));
    if (one_in(flag_odds_)) add_release();
    add_some(below(2));
  }

  void add_some(unsigned count) {
    for (; count > 0; --count) {
      if (one_in(sync_odds_)) add_sync();
      if (one_in(flag_odds_ * 4)) add_release();
      if (one_in(flag_odds_ * 4)) add_acquire();
      if (one_in(12)) add_by(next_actor(), {.action = Action::yield});
      if (one_in(24)) add_exit();
      add_access();
    }
  }

  void add_access() {
    const bool writes = one_in(write_odds_);
    const Action action = writes ? Action::write : Action::read;
    // What a store replaces can be told only where blocks run one at a time.
    if (one_in(8) && !(writes && kernel_.is_cooperative)) return add_by(next_actor(), on_flag(action));
    add_by(!writes && one_in(8) ? Step::every_thread : next_actor(), on_data(action));
  }

  void add_sync() {
    if (one_in(barrier_odds_)) return add({.action = Action::barrier});
    const unsigned warp = next_actor() / warp_size;
    unsigned mask = 0;
    for (const unsigned thread : cast_) {
      if (thread / warp_size == warp && (thread == actor_ || one_in(2))) mask |= 1U << thread % warp_size;
    }
    add({.action = Action::sync_warp, .thread = warp, .mask = one_in(4) ? full_mask : mask});
  }

  /// One thread always stays, so that the block reaches each of the grid's barriers.
  void add_exit() {
    if (cast_.size() == 1) return;
    add({.action = Action::exit, .thread = next_actor()});
    std::erase(cast_, actor_);
    actor_ = cast_[below(cast_.size())];
  }

  void add_acquire() {
    const Action action = any_of({Action::load, Action::exchange, Action::volatile_load});
    add_by(next_actor(),
           on_flag(kernel_.is_cooperative && action == Action::volatile_load ? Action::load : action));
    if (one_in(2)) add_sync();
  }

  void add_release() {
    if (one_in(3)) add_sync();
    if (!one_in(6))
      add_by(one_in(6) ? Step::every_thread : actor_, {.action = Action::fence, .scope = any_scope()});
    if (one_in(8)) add_access();
    if (one_in(3)) add_sync();
    const Action action = any_of({Action::exchange, Action::exchange, Action::store, Action::volatile_store});
    add_by(one_in(3) ? next_actor() : actor_, on_flag(kernel_.is_cooperative ? Action::exchange : action));
  }

  std::mt19937& random_;
  const unsigned busy_bytes_ = any_of({1U, 8U, 16U, data_bytes});
  const unsigned length_ = any_of({2U, 4U, 8U, 24U});
  const unsigned write_odds_ = any_of({2U, 3U, 8U});
  const unsigned sync_odds_ = any_of({1U, 2U, 6U});
  const unsigned barrier_odds_ = any_of({1U, 3U, 100U});
  const unsigned flag_odds_ = any_of({1U, 1U, 1U, 2U, 100U});
  const Scope usual_scope_ = any_of({Scope::device, Scope::system});
  const unsigned odd_scope_odds_ = any_of({1U, 4U, 100U});

  Program program_;
  Kernel kernel_;               ///< The one that is being made.
  std::vector<unsigned> cast_;  ///< Of its block that is being made.
  unsigned actor_ = 0;
};

}  // namespace

Program generate(std::mt19937& random) { return Generator(random).make(); }

}  // namespace oracle
