// Making a communicator. Its ranks find each other by its name, in this process or over sockets.
#pragma once

#include <memory>
#include <string>

#include "compat/nccl/communicator.hpp"

namespace polygpu::port::nccl {

ncclUniqueId make_id();
/// Refuses an id that is none, or is from another machine.
std::string name_in(const ncclUniqueId& id);

/// One rank's way into a communicator. No step blocks, so one thread can bring in several ranks.
class Joining {
 public:
  Joining(ncclComm_t& handle, std::string name, int rank, int ranks, int device);
  /// For a split. The ranks of `parent` first learn each other's colors.
  Joining(ncclComm_t& handle, std::shared_ptr<Communicator> parent, int color, int key);
  Joining(const Joining&) = delete;
  Joining& operator=(const Joining&) = delete;
  ~Joining();

  /// Does what can be done now. If that was the last of it, it sets the handle and returns true.
  bool advance();
  /// "rank 0 of 2 waits for rank 1"
  [[nodiscard]] std::string what_it_waits_for() const;

 private:
  struct Choice {
    int color, key;
  };

  /// What each rank tells each other.
  struct Greeting {
    int ranks, device;
  };

  void begin(std::string name, int rank, int ranks, int device);
  bool learn_colors();
  bool meet(int other);

  ncclComm_t& handle_;
  std::shared_ptr<Communicator> parent_;  ///< Until the colors are known.
  std::uint64_t split_number_ = 0;
  std::vector<Choice> choices_;  ///< Of the parent's first ranks.
  std::shared_ptr<Communicator> joined_;
  std::unique_ptr<Listener> listener_;
  std::vector<bool> has_greeted_;
};

/// Returns when all have joined.
void join_all(std::vector<std::unique_ptr<Joining>> joinings);

}  // namespace polygpu::port::nccl
