#include "compat/nccl/sockets.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <thread>

#include "compat/nccl/refusal.hpp"
#include "seam/observation.hpp"

namespace polygpu::port::nccl {
namespace {

[[noreturn]] void refuse_for_errno(const char* action) {
  refuse(ncclSystemError, "cannot ", action, " a socket: ", std::generic_category().message(errno));
}

/// Calls bind or connect.
bool use_address(int (*call)(int, const sockaddr*, socklen_t), const Socket& socket,
                 const std::string& name) {
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  name.copy(address.sun_path + 1, sizeof address.sun_path - 1);  // After a zero, it names no file.
  return call(socket.descriptor(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

bool is_our_users(const Socket& socket) {
  ucred peer{};
  socklen_t bytes = sizeof peer;
  return getsockopt(socket.descriptor(), SOL_SOCKET, SO_PEERCRED, &peer, &bytes) == 0 &&
         peer.uid == geteuid();
}

/// `transfer` is send or recv. False if the other end has gone.
template <class Byte, class Transfer>
bool transfer_all(Transfer transfer, const Socket& socket, Byte* first, std::size_t bytes) {
  while (bytes > 0) {
    const ssize_t done = transfer(socket.descriptor(), first, bytes, MSG_NOSIGNAL);
    if (done < 0 && errno == EINTR) continue;
    if (done <= 0) return false;
    first += done;
    bytes -= static_cast<std::size_t>(done);
  }
  return true;
}

void deliver_until_gone(const Socket& socket, Mailbox& mailbox) {
  backend::watch.is_paused = true;
  std::optional<int> sender;
  for (Envelope envelope{};
       transfer_all(recv, socket, reinterpret_cast<std::byte*>(&envelope), sizeof envelope);) {
    sender = envelope.label.sender;
    const std::shared_ptr<std::byte[]> payload(new (std::nothrow) std::byte[envelope.payload_bytes]);
    if (!payload || !transfer_all(recv, socket, payload.get(), envelope.payload_bytes)) break;
    mailbox.deliver({envelope, {payload, payload.get()}});
  }
  if (sender) mailbox.note_gone(*sender);
}

}  // namespace

Socket::Socket() : descriptor_(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  if (descriptor_ < 0) refuse_for_errno("make");
}

Socket::~Socket() { close(descriptor_); }

Listener::Listener(const std::string& name) {
  if (!use_address(bind, socket_, name)) {
    if (errno == EADDRINUSE) refuse(ncclInvalidUsage, "another call has the same id and rank");
    refuse_for_errno("name");
  }
  if (listen(socket_.descriptor(), SOMAXCONN) != 0 || fcntl(socket_.descriptor(), F_SETFL, O_NONBLOCK) != 0)
    refuse_for_errno("listen on");
}

void Listener::accept_waiting(const std::shared_ptr<Mailbox>& mailbox) const {
  while (true) {
    const int accepted = accept4(socket_.descriptor(), nullptr, nullptr, SOCK_CLOEXEC);
    if (accepted < 0 && (errno == EAGAIN || errno == EINTR || errno == ECONNABORTED)) return;
    if (accepted < 0) refuse_for_errno("accept on");
    auto socket = std::make_unique<Socket>(accepted);
    if (is_our_users(*socket))
      std::thread([socket = std::move(socket), mailbox] { deliver_until_gone(*socket, *mailbox); }).detach();
  }
}

std::unique_ptr<Connection> Connection::open(const std::string& name) {
  auto connection = std::make_unique<Connection>();
  if (!use_address(connect, connection->socket_, name)) return nullptr;
  if (!is_our_users(connection->socket_)) refuse(ncclInvalidUsage, "a rank belongs to another user");
  return connection;
}

void Connection::send(const Message& message) {
  const std::scoped_lock lock(mutex_);
  const Envelope& envelope = message.envelope;
  if (transfer_all(::send, socket_, reinterpret_cast<const std::byte*>(&envelope), sizeof envelope))
    transfer_all(::send, socket_, message.payload.get(), envelope.payload_bytes);
}

}  // namespace polygpu::port::nccl
