#include "compat/nccl/joining.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <random>
#include <thread>

#include "compat/nccl/refusal.hpp"
#include "seam/observation.hpp"

namespace polygpu::port::nccl {
namespace {

// An id is this, a random number, a space and a hash of the host's name. The 1 is the version of the id and
// of the messages, so programs with unlike releases of them refuse each other.
constexpr std::string_view id_start = "polygpu-nccl-1-";

/// Ranks may come late, as when one of them loads data first. So they get many times the usual patience.
constexpr int patience_for_joining = 60;

std::string hash_of(std::string_view words) { return text::concat(std::hash<std::string_view>{}(words)); }

std::string hash_of_host() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return hash_of(name.data());
}

std::string address_of(const Communicator& communicator, int rank) {
  return text::concat(communicator.name, '-', rank);
}

/// The mailboxes of this process's ranks that are joining, by their addresses. `mutex` guards them.
struct Newcomers {
  std::mutex mutex;
  std::map<std::string, std::shared_ptr<Mailbox>> mailboxes;
};

Newcomers& newcomers() {
  static Newcomers& all = *new Newcomers;
  return all;
}

template <class T>
T value_in(const Message& message) {
  T value;
  std::memcpy(&value, message.payload.get(), sizeof value);
  return value;
}

/// What a rank has sent before it went has been delivered by then.
std::optional<Message> take_unless_gone(Communicator& communicator, const Label& label) {
  const bool has_gone = communicator.mailbox->is_gone(label.sender);
  std::optional<Message> message = communicator.mailbox->take(label);
  if (!message && has_gone) refuse(ncclRemoteError, "rank ", label.sender, " has gone");
  return message;
}

}  // namespace

ncclUniqueId make_id() {
  std::random_device source;
  ncclUniqueId id{};
  text::concat(id_start, source(), '.', source(), '.', source(), ' ', hash_of_host())
      .copy(id.internal, sizeof id.internal);
  return id;
}

std::string name_in(const ncclUniqueId& id) {
  const std::string_view words(id.internal, strnlen(id.internal, sizeof id.internal));
  const std::size_t space = words.find(' ');
  if (!words.starts_with(id_start) || space == std::string_view::npos)
    refuse(ncclInvalidArgument,
           "the id is not from ncclGetUniqueId. One rank makes it, and passes it to all others");
  if (words.substr(space + 1) != hash_of_host())
    refuse(ncclInvalidUsage, "the id is from another machine, and all simulated ranks must run on one");
  return std::string(words.substr(0, space));
}

Joining::Joining(ncclComm_t& handle, std::string name, int rank, int ranks, int device) : handle_(handle) {
  const backend::Unobserved unobserved;
  begin(std::move(name), rank, ranks, device);
}

Joining::Joining(ncclComm_t& handle, std::shared_ptr<Communicator> parent, int color, int key)
    : handle_(handle), parent_(std::move(parent)), split_number_(parent_->splits++) {
  const backend::Unobserved unobserved;
  for (int other = 0; other < parent_->size(); ++other)
    parent_->send_value(other, Channel::split, split_number_, Choice{color, key});
}

Joining::~Joining() {
  if (!joined_) return;
  const backend::Unobserved unobserved;
  const std::scoped_lock lock(newcomers().mutex);
  listener_.reset();
  newcomers().mailboxes.erase(address_of(*joined_, joined_->rank));
}

// Under the lock, so that no rank of this process finds the socket without the mailbox.
void Joining::begin(std::string name, int rank, int ranks, int device) {
  auto communicator = std::make_shared<Communicator>(std::move(name), rank, ranks, device);
  has_greeted_.resize(communicator->peers.size());
  const std::scoped_lock lock(newcomers().mutex);
  listener_ = std::make_unique<Listener>(address_of(*communicator, rank));
  newcomers().mailboxes[address_of(*communicator, rank)] = communicator->mailbox;
  joined_ = std::move(communicator);
}

bool Joining::learn_colors() {
  while (std::ssize(choices_) < parent_->size()) {
    const auto message =
        take_unless_gone(*parent_, {static_cast<int>(choices_.size()), Channel::split, split_number_});
    if (!message) return false;
    choices_.push_back(value_in<Choice>(*message));
  }
  const auto [color, key] = choices_[static_cast<std::size_t>(parent_->rank)];
  int ranks = 0, before = 0;
  for (int other = 0; const Choice& theirs : choices_) {
    if (theirs.color == color) ++ranks;
    if (theirs.color == color && std::pair{theirs.key, other} < std::pair{key, parent_->rank}) ++before;
    ++other;
  }
  if (color != NCCL_SPLIT_NOCOLOR)
    begin(text::concat(id_start, hash_of(text::concat(parent_->name, ' ', split_number_, ' ', color))),
          before, ranks, parent_->device);
  parent_ = nullptr;
  return true;
}

// A rank that has all greetings knows that all have reached it, so it need listen no longer.
bool Joining::meet(int other) {
  Communicator& own = *joined_;
  Peer& peer = own.peer(other);
  if (!peer.is_reached()) {
    const std::scoped_lock lock(newcomers().mutex);
    const auto local = newcomers().mailboxes.find(address_of(own, other));
    if (local != newcomers().mailboxes.end()) {
      peer.mailbox = local->second;
    } else {
      peer.connection = Connection::open(address_of(own, other));
    }
    if (peer.is_reached()) own.send_value(other, Channel::greeting, 0, Greeting{own.size(), own.device});
  }
  const auto index = static_cast<std::size_t>(other);
  if (!peer.is_reached()) {
    if (own.mailbox->is_gone(other)) refuse(ncclRemoteError, "rank ", other, " has gone");
    return false;
  }
  if (has_greeted_[index]) return true;

  const auto message = take_unless_gone(own, {other, Channel::greeting});
  if (!message) return false;
  const auto [ranks, device] = value_in<Greeting>(*message);
  if (ranks != own.size())
    refuse(ncclInvalidUsage, "rank ", own.rank, " is one of ", own.size(), ", but rank ", other,
           " is one of ", ranks);
  // Each process simulates a machine of its own.
  if (other != own.rank && peer.mailbox && device == own.device)
    refuse(ncclInvalidUsage, "ranks ", own.rank, " and ", other, " are both on device ", device,
           ". Call cudaSetDevice before each rank joins");
  has_greeted_[index] = true;
  return true;
}

bool Joining::advance() {
  if (parent_ && !learn_colors()) return false;
  if (!joined_) return true;  // It has no color.
  listener_->accept_waiting(joined_->mailbox);
  bool has_met_all = true;
  for (int other = 0; other < joined_->size(); ++other) has_met_all = meet(other) && has_met_all;
  if (has_met_all) handle_ = add_handle(joined_);
  return has_met_all;
}

std::string Joining::what_it_waits_for() const {
  const Communicator& own = parent_ ? *parent_ : *joined_;
  const auto other =
      parent_ ? std::ssize(choices_) : std::ranges::find(has_greeted_, false) - has_greeted_.begin();
  return text::concat("rank ", own.rank, " of ", own.size(), " waits for rank ", other, " to call ",
                      parent_ ? "ncclCommSplit" : "ncclCommInitRank");
}

void join_all(std::vector<std::unique_ptr<Joining>> joinings) {
  const backend::Unobserved unobserved;
  const auto start = std::chrono::steady_clock::now();
  bool has_told = false;
  while (true) {
    for (auto& joining : joinings) {
      if (joining->advance()) joining = nullptr;
    }
    std::erase(joinings, nullptr);
    if (joinings.empty()) return;
    const auto waited = std::chrono::steady_clock::now() - start;
    const auto wait = [&] {
      return joinings.front()->what_it_waits_for() +
             ". One thread that has several ranks must call for them all in one group";
    };
    if (waited > patience_for_joining * sim::patience()) refuse(ncclRemoteError, wait());
    if (waited > sim::patience() && !std::exchange(has_told, true))
      std::fprintf(stderr, "polygpu: NCCL: %s\n", wait().c_str());
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace polygpu::port::nccl
