// What each of NCCL's operations sends, to whom, and what it makes of what it gets.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "compat/nccl/communicator.hpp"
#include "sim/library_work.hpp"

namespace polygpu::port::nccl {

/// One rank's call. Every rank that must make a matching call gets a message, if only to compare the two.
struct Operation {
  std::shared_ptr<Communicator> communicator;
  Description call;
  const void* from;
  void* to;
  std::optional<Factor> factor{};
  std::uint64_t number = 0;  ///< For its messages' labels.

  /// Gives it the next number of its rank.
  void take_number();

  [[nodiscard]] std::vector<sim::Operand> operands() const;
  [[nodiscard]] bool reads_output_of(const Operation& other) const;
  [[nodiscard]] std::vector<int> partners() const;
  [[nodiscard]] Label label_from(int partner) const;

  // On the stream's worker.
  void send_messages() const;
  /// It gets one from each partner, in their order.
  void finish_with(const std::vector<Message>& messages) const;
};

}  // namespace polygpu::port::nccl
