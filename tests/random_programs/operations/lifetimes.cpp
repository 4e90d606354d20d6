// Dropping things while their work may still be queued, and trimming the pools. The next use of a name makes
// its object again, often from what the library has recycled.
#include <polygpu/memory_pool.hpp>

#include "operations/common.hpp"

namespace random_programs {
namespace {

template <class Name, Name (Choices::*choose_name)()>
struct Drop {
  static Drop choose(Choices& choices) { return {(choices.*choose_name)()}; }
  [[nodiscard]] std::string text() const { return "drop " + to_text(name); }
  void run(Executor& executor) const { executor.drop(name); }

  Name name;
};

struct Trim {
  static Trim choose(Choices& choices) { return {choices.device(), choices.dice.percent(30)}; }
  [[nodiscard]] std::string text() const {
    return concat("trim the ", is_pinned ? "pinned" : "memory", " pool of device ", device);
  }
  void run(Executor& executor) const {
    executor.depend_on_everything();
    const pg::Device owner = executor.device(device);
    (is_pinned ? owner.pinned_pool() : owner.memory_pool()).trim();
  }

  std::size_t device;
  bool is_pinned;
};

}  // namespace

Family lifetime_family() {
  return {60,
          {kind<Drop<BufferName, &Choices::buffer>>(4), kind<Drop<StreamName, &Choices::stream>>(1),
           kind<Trim>(1)}};
}

}  // namespace random_programs
