#pragma once

#include <polygpu/communicator.hpp>
#include <polygpu/detail/launch.hpp>
#include <polygpu/detail/partials.hpp>
#include <polygpu/event.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace polygpu::detail {

/// The ranks over which an array is spread, and the streams of those in this process. It orders the streams
/// among themselves, with events that it records again and again, and gives them a communicator. Arrays that
/// were made like one another share it. It has no lock: one thread uses those arrays at a time.
class Team {
 public:
  /// For each place, the other places whose memory it touches, or that touch its own.
  using Partners = std::vector<std::vector<std::size_t>>;

  /// All ranks are in this process.
  explicit Team(std::vector<Stream> its_streams);
  Team(std::vector<Stream> its_streams, const Communicator& its_communicator);

  [[nodiscard]] std::size_t places() const noexcept { return streams.size(); }
  [[nodiscard]] bool is_local(std::size_t rank) const noexcept { return rank - first_rank < places(); }
  [[nodiscard]] bool is_in_one_process() const noexcept { return ranks == places(); }
  /// Whether each rank's kernels can reach all others' memory. If not, data goes through the communicator.
  [[nodiscard]] bool is_direct() const;
  /// Declares that the next kernel at `place` reads the memory at `other`, and perhaps writes it.
  void reach(std::size_t place, std::size_t other, bool writes = false) const;
  /// The same for each place and its partners.
  void reach(const Partners& partners) const;
  /// It queues on `streams`.
  [[nodiscard]] Communicator& communicator();

  /// Queues a kernel that is likely to come again.
  void launch(std::size_t place, const LaunchShape& shape, const KernelEntry& kernel, void** arguments) {
    launch_again({streams[place], {}}, shape, kernel, arguments,
                 loaded_kernels_.try_emplace(kernel.function, places()).first->second[place]);
  }

  // ---- Ordering the streams. The host does not wait.

  /// Makes each stream wait for what its partners have queued, unless it has already.
  void join(const std::shared_ptr<const Partners>& partners);
  /// Makes the first stream wait for all, calls `work`, which queues on that one, and makes all wait for it.
  void on_first_stream(const std::function<void()>& work);
  /// Makes all streams wait for one another.
  void join_all();
  /// How often either of those two has joined the streams.
  [[nodiscard]] std::uint64_t full_joins() const noexcept { return full_joins_; }
  /// Calls `beside` with other streams of the same devices, whose work overlaps that of `meanwhile`.
  void overlap(const std::function<void()>& meanwhile,
               const std::function<void(const std::vector<Stream>&)>& beside);

  // ---- On the host. All processes make the same calls.

  void synchronize();
  /// From a text for each place to one for each rank.
  [[nodiscard]] std::vector<std::string> all_gather(const std::vector<std::string>& own);
  [[nodiscard]] std::vector<std::size_t> all_gather(const std::vector<std::size_t>& own);
  /// Runs `work` in every process. If it throws an Error in any, all throw the first of those.
  void succeed_together(const std::function<void()>& work);
  /// Throws in every process unless all give the same words, which follow `verb` in the message.
  void require_agreement(const char* verb, const std::string& words);

  /// For an operation that waits on the host: throws an Error of kind `unsupported` during a capture.
  void refuse_capture(const char* operation) const;
  /// Throws unless the other team's work is in order with this one's, on the same ranks.
  void require_same_queues(const char* operation, const Team& other) const;

  const std::vector<Stream> streams;
  const DeviceGroup group;
  const std::size_t ranks;
  const std::size_t first_rank;
  const bool is_on_one_gpu = are_on_one_gpu(group);  ///< As far as this process goes.

 private:
  [[nodiscard]] static bool are_on_one_gpu(const DeviceGroup& devices);
  [[nodiscard]] bool has_been_idle_since_join() const;
  void note_join(const std::shared_ptr<const Partners>& partners);

  std::vector<Event> events_;
  std::vector<Stream> side_streams_;
  std::map<const void*, std::vector<LoadedKernel>> loaded_kernels_;  ///< For each place.
  std::optional<Communicator> communicator_;
  std::uint64_t full_joins_ = 0;
  std::shared_ptr<const Partners> joined_;  ///< Who took part in the latest join. Null for all.
  bool has_joined_ = false;  ///< An earlier team at the same address may have left marks on the streams.
};

/// For partial results on each of the team's streams.
std::unique_ptr<Partials> make_partials(std::shared_ptr<Team> team,
                                        std::vector<DeviceBuffer<std::byte>> partials, Fold fold);

/// The one stream of each device that holds the work of all arrays.
std::vector<Stream> array_queues(const DeviceGroup& group);

}  // namespace polygpu::detail
