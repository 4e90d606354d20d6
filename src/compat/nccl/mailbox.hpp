// Ranks work by messages, so the same code serves threads and processes. Each rank touches only its own
// buffers.
#pragma once

#include <chrono>
#include <condition_variable>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>

#include "compat/nccl/descriptions.hpp"
#include "sim/library_waits.hpp"

namespace polygpu::port::nccl {

enum class Channel : int {
  greeting,
  split,
  collective,
  to_receiver,
  to_sender,
  /// From a process that can do nothing more until another does.
  stuck,
};

/// Messages with the same label are taken in their order. Those are the launches of a graph.
struct Label {
  int sender;
  Channel channel;
  std::uint64_t number = 0;  ///< Of the call, among its rank's on that channel.

  bool operator==(const Label&) const = default;
};

/// All of a message that is not its payload, as it goes over a socket.
struct Envelope {
  Label label;
  Description call{};
  std::uint64_t payload_bytes = 0;
};

struct Message {
  Envelope envelope;
  std::shared_ptr<const std::byte> payload{};
  sim::Past past{};  ///< What happens before the payload. None comes from another process.
};

/// The messages that have come for one rank. Any thread may use it, and mutex_ guards all its members.
class Mailbox {
 public:
  void deliver(Message message);
  std::optional<Message> take(const Label& label, std::chrono::milliseconds timeout = {});

  /// That rank has been destroyed, or its process has ended.
  void note_gone(int sender);
  [[nodiscard]] bool is_gone(int sender);
  /// Whether that rank has said lately that it is stuck.
  [[nodiscard]] bool is_stuck(int sender);

 private:
  using Clock = std::chrono::steady_clock;

  std::mutex mutex_;
  std::condition_variable delivered_;
  std::list<Message> messages_;
  std::set<int> gone_;
  std::map<int, Clock::time_point> stuck_at_;
};

}  // namespace polygpu::port::nccl
