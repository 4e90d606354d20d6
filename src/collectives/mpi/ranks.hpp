#pragma once

#include <polygpu/mpi.hpp>

#include <chrono>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "collectives/engine.hpp"

namespace polygpu::detail {

void check_mpi(int code);

/// Owns a duplicate of the user's MPI communicator, over which the ranks check that they make the same calls.
/// Only the thread that is using our communicator touches it, so it has no lock. Nothing here waits past the
/// deadline.
class Ranks final : public Processes {
 public:
  /// The tags of our point-to-point messages.
  enum Tag : int {
    call_description,   ///< To rank 0: which collective a rank has called.
    agreement,          ///< From rank 0: empty if all have called the same, and otherwise the error.
    message_checksums,  ///< Between the two sides of a send: a checksum of what each sends and expects.
    message_sizes,      ///< The same in words, if the checksums differ.
    data,
  };

  /// Owns MPI's requests that are under way, and the memory that they use.
  class Requests {
   public:
    explicit Requests(Ranks& ranks) : ranks_(ranks) {}
    Requests(const Requests&) = delete;
    Requests& operator=(const Requests&) = delete;
    /// MPI cannot take back every request, so the memory of unfinished ones is never freed.
    ~Requests();

    /// A request for an MPI call to fill in. `peer` is named if it does not finish in time.
    MPI_Request* add(int peer = MPI_PROC_NULL) { return &pending_.emplace_back(peer).request; }

    /// Keeps `value` alive, at a fixed address, for as long as the requests may use it.
    template <class T>
    T& keep(T value) {
      const auto kept = std::make_shared<T>(std::move(value));
      kept_->push_back(kept);
      return *kept;
    }

    /// Whether all have finished within that time.
    bool finish_within(std::chrono::nanoseconds time);
    /// Throws a timeout that names `what`, and the peers that have not answered.
    void finish(const std::string& what);
    [[nodiscard]] std::string describe_missing_ranks() const;

   private:
    struct Pending {
      explicit Pending(int with) : peer(with) {}

      int peer;
      MPI_Request request = MPI_REQUEST_NULL;
    };

    Ranks& ranks_;
    std::deque<Pending> pending_;
    std::unique_ptr<std::vector<std::shared_ptr<void>>> kept_ =
        std::make_unique<std::vector<std::shared_ptr<void>>>();
  };

  Ranks(MPI_Comm given, std::chrono::nanoseconds deadline);
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  ~Ranks();

  void agree_on(const std::string& description) override;
  void agree_on(const Exchange& exchange, bool is_captured) override;
  std::vector<std::string> all_gather(const char* what, const std::string& own) override;
  std::vector<std::size_t> all_to_all(const char* what, const std::vector<std::size_t>& numbers) override;
  std::vector<std::vector<std::size_t>> all_to_all(
      const char* what, const std::vector<std::vector<std::size_t>>& lists) override;
  std::optional<Communicator> split(int colour, int key, Device device) override;

  /// all_gather(), for the steps of making a communicator.
  std::vector<std::string> gather(const std::string& own) { return all_gather("making a communicator", own); }

  [[nodiscard]] MPI_Comm comm() const noexcept { return comm_; }
  [[nodiscard]] int size() const noexcept { return size_; }
  [[nodiscard]] int rank() const noexcept { return rank_; }
  [[nodiscard]] std::chrono::nanoseconds timeout() const noexcept { return timeout_; }

  /// Makes a communicator with the same transport as ours for some of the ranks.
  std::function<Communicator(const std::shared_ptr<Ranks>& part, Device device)> connect_part;

 private:
  /// Rank 0's part in agree_on(). Returns what is wrong, or an empty text.
  std::string compare_calls(const std::string& description);
  /// Throws the error for an exchange on which these peers, who are doing the same, differ from this rank.
  void explain_mismatch(const Exchange& exchange, bool is_captured, const std::vector<std::size_t>& peers);

  std::chrono::nanoseconds timeout_;
  MPI_Comm comm_ = MPI_COMM_NULL;
  int size_ = 0;
  int rank_ = 0;
  bool has_unfinished_requests_ = false;
};

/// MPI's own collectives, through pinned memory. `await_streams` waits for a call's stream, with a deadline.
std::unique_ptr<Engine> make_mpi_engine(std::shared_ptr<Ranks> ranks,
                                        std::function<void(Streams)> await_streams);

}  // namespace polygpu::detail
