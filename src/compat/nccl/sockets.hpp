// Messages between the processes of one user on one machine. The sockets are Linux's abstract ones, which
// have no file and no port, and go when their process does.
#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "compat/nccl/mailbox.hpp"

namespace polygpu::port::nccl {

/// Owns a descriptor.
class Socket {
 public:
  Socket();
  explicit Socket(int descriptor) : descriptor_(descriptor) {}
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;
  ~Socket();

  [[nodiscard]] int descriptor() const { return descriptor_; }

 private:
  int descriptor_;
};

/// Where the ranks of other processes connect while a communicator is made.
class Listener {
 public:
  /// Refuses a name that is taken.
  explicit Listener(const std::string& name);

  /// Starts a thread for each rank that has connected. It delivers that rank's messages until the rank goes.
  void accept_waiting(const std::shared_ptr<Mailbox>& mailbox) const;

 private:
  Socket socket_;
};

/// To one rank of another process. Any thread may send, and mutex_ keeps their messages apart.
class Connection {
 public:
  /// Null if nobody listens there yet.
  static std::unique_ptr<Connection> open(const std::string& name);

  /// If the rank has gone, the message is dropped. Its mailbox tells that.
  void send(const Message& message);

 private:
  Socket socket_;
  std::mutex mutex_;
};

}  // namespace polygpu::port::nccl
