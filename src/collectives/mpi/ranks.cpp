#include "collectives/mpi/ranks.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <map>

#include "collectives/communicator_state.hpp"
#include "collectives/operands.hpp"
#include "support/deadline.hpp"

namespace polygpu::detail {
namespace {

using namespace std::chrono_literals;

// The other ranks wait this much longer than rank 0, so that they still hear from it who was missing.
constexpr std::chrono::nanoseconds grace_period = 2s;
constexpr std::size_t most_ranks_named = 8;
/// Starts an error from rank 0 that is a timeout, and not a disagreement.
constexpr char timeout_mark = '!';

/// Its room is fixed, so that a receiver need not ask for a size. It ends in a zero; what is longer is cut
/// off.
using TextMessage = std::array<char, 1024>;

std::string name_ranks(std::vector<int> ranks) {
  const std::size_t count = ranks.size();
  ranks.resize(std::min(count, most_ranks_named));
  return text::concat(count == 1 ? "rank " : "ranks ", text::join(ranks, ", "),
                      count > ranks.size() ? text::concat(" and ", count - ranks.size(), " more") : "");
}

void send_text(Ranks& ranks, Ranks::Requests& requests, const std::string& words, int peer, Ranks::Tag tag) {
  const std::string& sent = requests.keep(words.substr(0, sizeof(TextMessage) - 1));
  check_mpi(MPI_Isend(sent.data(), static_cast<int>(sent.size()), MPI_CHAR, peer, tag, ranks.comm(),
                      requests.add(peer)));
}

const char* receive_text(Ranks& ranks, Ranks::Requests& requests, int peer, Ranks::Tag tag) {
  char* words = requests.keep(TextMessage{}).data();
  check_mpi(MPI_Irecv(words, sizeof(TextMessage), MPI_CHAR, peer, tag, ranks.comm(), requests.add(peer)));
  return words;
}

/// The sizes and types of the messages with one peer. A long list ends in a checksum.
std::string describe_messages(const std::vector<LocalMessage>& messages, std::size_t peer, bool is_captured) {
  constexpr std::size_t room = 100;  // in characters
  constexpr std::size_t checksum_digits = 10;
  std::vector<std::string> amounts;
  for (const LocalMessage& message : messages) {
    if (message.peer == peer) amounts.push_back(describe_amount(message));
  }
  std::string list = amounts.empty() ? "nothing" : text::join(amounts, " and ");
  if (list.size() <= room) return list + describe_capture(is_captured);
  return text::concat(list.substr(0, room - checksum_digits), "... #",
                      static_cast<std::uint32_t>(std::hash<std::string>()(list)),
                      describe_capture(is_captured));
}

/// Stands for describe_messages(), and takes no text to work out.
std::uint64_t checksum_of_messages(const std::vector<LocalMessage>& messages, std::size_t peer,
                                   bool is_captured) {
  std::uint64_t checksum = is_captured ? 1 : 0;
  const auto stir_in = [&](std::uint64_t number) {
    constexpr std::uint64_t scrambler = 0x9e3779b97f4a7c15U;  // 2^64 over the golden ratio
    checksum = std::rotl((checksum + number + 1) * scrambler, 32);
  };
  for (const LocalMessage& message : messages) {
    if (message.peer != peer) continue;
    stir_in(message.type.bytes);
    stir_in(static_cast<std::uint64_t>(message.type.number));
    stir_in(message.memory.bytes());
  }
  return checksum;
}

}  // namespace

void check_mpi(int code) {
  if (code == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> words{};
  int length = 0;
  MPI_Error_string(code, words.data(), &length);
  throw Error(ErrorKind::vendor, text::concat("MPI: ", words.data()), {.vendor_code = code});
}

Ranks::Requests::~Requests() {
  if (std::ranges::all_of(pending_, [](const Pending& one) { return one.request == MPI_REQUEST_NULL; }))
    return;
  ranks_.has_unfinished_requests_ = true;
  [[maybe_unused]] const auto* left_to_mpi = kept_.release();
}

bool Ranks::Requests::finish_within(std::chrono::nanoseconds time) {
  // MPI moves data only while it is called, so this never sleeps.
  const auto deadline = std::chrono::steady_clock::now() + time;
  do {
    bool are_all_done = true;
    for (Pending& one : pending_) {
      int is_done = 0;
      check_mpi(MPI_Test(&one.request, &is_done, MPI_STATUS_IGNORE));
      are_all_done = are_all_done && is_done != 0;
    }
    if (are_all_done) return true;
    std::this_thread::yield();
  } while (std::chrono::steady_clock::now() < deadline);
  return false;
}

std::string Ranks::Requests::describe_missing_ranks() const {
  std::vector<int> absent;
  for (const Pending& one : pending_) {
    if (one.request != MPI_REQUEST_NULL && one.peer != MPI_PROC_NULL &&
        std::ranges::count(absent, one.peer) == 0)
      absent.push_back(one.peer);
  }
  return text::concat(absent.empty() ? "some rank" : name_ranks(absent), " did not answer within ",
                      format_duration(ranks_.timeout_));
}

void Ranks::Requests::finish(const std::string& what) {
  if (!finish_within(ranks_.timeout_))
    throw Error(ErrorKind::timeout, what + ": " + describe_missing_ranks());
}

Ranks::Ranks(MPI_Comm given, std::chrono::nanoseconds deadline) : timeout_(usable_timeout(deadline)) {
  int has_begun = 0;
  int has_ended = 0;
  MPI_Initialized(&has_begun);
  MPI_Finalized(&has_ended);
  if (has_begun == 0 || has_ended != 0)
    throw Error(ErrorKind::bad_state, "a communicator can be made only between MPI_Init and MPI_Finalize");
  if (given == MPI_COMM_NULL) reject("making a communicator: the MPI_Comm is MPI_COMM_NULL");
  Requests requests(*this);
  MPI_Comm& own = requests.keep<MPI_Comm>(MPI_COMM_NULL);
  check_mpi(MPI_Comm_idup(given, &own, requests.add()));
  requests.finish("making a communicator");
  comm_ = own;
  check_mpi(MPI_Comm_set_errhandler(comm_, MPI_ERRORS_RETURN));
  check_mpi(MPI_Comm_size(comm_, &size_));
  check_mpi(MPI_Comm_rank(comm_, &rank_));
}

Ranks::~Ranks() {
  int has_ended = 0;
  MPI_Finalized(&has_ended);
  if (has_ended == 0 && !has_unfinished_requests_) MPI_Comm_free(&comm_);
}

// With a message from each rank, since a collective of MPI's could not say who is missing.
std::string Ranks::compare_calls(const std::string& description) {
  Requests calls(*this);
  std::vector<const char*> said{description.c_str()};
  for (int peer = 1; peer < size_; ++peer) said.push_back(receive_text(*this, calls, peer, call_description));
  if (!calls.finish_within(timeout_))
    return timeout_mark + description + ": " + calls.describe_missing_ranks();

  const auto differs = [&](const char* words) { return words != description; };
  const auto other = std::ranges::find_if(said, differs);
  if (other == said.end()) return "";
  std::vector<int> alike;
  for (int peer = 0; peer < size_; ++peer) {
    if (std::string_view(said[static_cast<std::size_t>(peer)]) == *other) alike.push_back(peer);
  }
  return text::concat("the ranks disagree: rank 0 called ", description, ", but ", name_ranks(alike),
                      " called ", *other);
}

void Ranks::agree_on(const std::string& description) {
  Requests requests(*this);
  std::string outcome;
  if (rank_ == 0) {
    outcome = compare_calls(description);
    for (int peer = 1; peer < size_; ++peer) send_text(*this, requests, outcome, peer, agreement);
    requests.finish_within(grace_period);
  } else {
    send_text(*this, requests, description, 0, call_description);
    const char* heard = receive_text(*this, requests, 0, agreement);
    if (requests.finish_within(timeout_ + grace_period)) {
      outcome = heard;
    } else {
      outcome = timeout_mark + description + ": " + requests.describe_missing_ranks();
    }
  }
  if (outcome.starts_with(timeout_mark)) throw Error(ErrorKind::timeout, outcome.substr(1));
  if (!outcome.empty()) reject(outcome);
}

void Ranks::agree_on(const Exchange& exchange, bool is_captured) {
  struct Checksums {
    std::array<std::uint64_t, 2> own;    // of what we send, and of what we expect
    std::array<std::uint64_t, 2> heard;  // the same of the peer
  };
  Requests requests(*this);
  auto& peers = requests.keep(std::map<std::size_t, Checksums>());
  for (const auto* messages : {&exchange.sends, &exchange.receives}) {
    for (const LocalMessage& message : *messages) peers.try_emplace(message.peer);
  }
  for (auto& [peer, sums] : peers) {
    sums.own = {checksum_of_messages(exchange.sends, peer, is_captured),
                checksum_of_messages(exchange.receives, peer, is_captured)};
    const auto rank = static_cast<int>(peer);
    check_mpi(
        MPI_Isend(sums.own.data(), 2, MPI_UINT64_T, rank, message_checksums, comm_, requests.add(rank)));
    check_mpi(
        MPI_Irecv(sums.heard.data(), 2, MPI_UINT64_T, rank, message_checksums, comm_, requests.add(rank)));
  }
  requests.finish(exchange.name);
  std::vector<std::size_t> differing;
  for (const auto& [peer, sums] : peers) {
    if (sums.own[0] != sums.heard[1] || sums.own[1] != sums.heard[0]) differing.push_back(peer);
  }
  if (!differing.empty()) explain_mismatch(exchange, is_captured, differing);
}

void Ranks::explain_mismatch(const Exchange& exchange, bool is_captured,
                             const std::vector<std::size_t>& peers) {
  const auto sent_to = [&](std::size_t peer) { return describe_messages(exchange.sends, peer, is_captured); };
  const auto expected_from = [&](std::size_t peer) {
    return describe_messages(exchange.receives, peer, is_captured);
  };
  Requests requests(*this);
  // From each peer: "what it sends us|what it expects from us".
  std::map<std::size_t, const char*> heard;
  for (const std::size_t peer : peers) {
    send_text(*this, requests, sent_to(peer) + '|' + expected_from(peer), static_cast<int>(peer),
              message_sizes);
    heard[peer] = receive_text(*this, requests, static_cast<int>(peer), message_sizes);
  }
  requests.finish(exchange.name);

  const auto self = static_cast<std::size_t>(rank_);
  const std::size_t peer = peers.front();
  const auto theirs = text::split(heard[peer], '|');
  if (sent_to(peer) != theirs.at(1))
    reject(exchange.name, ": ", describe_mismatch(self, sent_to(peer), peer, std::string(theirs.at(1))));
  reject(exchange.name, ": ", describe_mismatch(peer, std::string(theirs.at(0)), self, expected_from(peer)));
}

std::optional<Communicator> Ranks::split(int colour, int key, Device device) {
  // MPI has no such call that does not block, but every rank is known to have come.
  MPI_Comm made = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split(comm_, colour < 0 ? MPI_UNDEFINED : colour, key, &made));
  if (made == MPI_COMM_NULL) return std::nullopt;
  const auto part = std::make_shared<Ranks>(made, timeout_);
  check_mpi(MPI_Comm_free(&made));
  return connect_part(part, device);
}

}  // namespace polygpu::detail
