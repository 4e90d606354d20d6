#include "compat/nccl/mailbox.hpp"

#include <algorithm>

namespace polygpu::port::nccl {

void Mailbox::deliver(Message message) {
  const std::scoped_lock lock(mutex_);
  const Label& label = message.envelope.label;
  if (label.channel == Channel::stuck) {
    stuck_at_[label.sender] = Clock::now();
    return;
  }
  stuck_at_.erase(label.sender);
  messages_.push_back(std::move(message));
  delivered_.notify_all();
}

std::optional<Message> Mailbox::take(const Label& label, std::chrono::milliseconds timeout) {
  std::unique_lock lock(mutex_);
  auto found = messages_.end();
  const auto has_come = [&] {
    found =
        std::ranges::find(messages_, label, [](const Message& message) { return message.envelope.label; });
    return found != messages_.end();
  };
  if (!delivered_.wait_for(lock, timeout, has_come)) return std::nullopt;
  Message message = std::move(*found);
  messages_.erase(found);
  return message;
}

void Mailbox::note_gone(int sender) {
  const std::scoped_lock lock(mutex_);
  gone_.insert(sender);
}

bool Mailbox::is_gone(int sender) {
  const std::scoped_lock lock(mutex_);
  return gone_.contains(sender);
}

bool Mailbox::is_stuck(int sender) {
  constexpr std::chrono::milliseconds lately{250};
  const std::scoped_lock lock(mutex_);
  const auto said = stuck_at_.find(sender);
  return said != stuck_at_.end() && Clock::now() - said->second < lately;
}

}  // namespace polygpu::port::nccl
