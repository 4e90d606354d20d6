// Replica exchange, or parallel tempering: copies of a system run at a ladder of temperatures, spread over a
// group, and neighbours on the ladder swap by the Metropolis rule. Boltzmann's constant is 1.
#pragma once

#include <polygpu/buffer.hpp>
#include <polygpu/device_group.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace polygpu {

/// What two replicas exchange when a swap is accepted.
enum class Swap : std::uint8_t {
  temperatures,  ///< Nothing moves between devices.
  states,        ///< Each temperature stays on its device.
};

struct ReplicaOptions {
  Swap swap = Swap::temperatures;
  std::uint64_t seed = 1;
};

/// The swaps between one rung and the next.
struct SwapCount {
  std::size_t attempted = 0;
  std::size_t accepted = 0;

  /// 0 before the first attempt.
  [[nodiscard]] double rate() const noexcept {
    return attempted == 0 ? 0 : static_cast<double>(accepted) / static_cast<double>(attempted);
  }
};

/// One copy of the system, as step() hands it to your function.
template <class T>
struct Replica {
  std::size_t id;  ///< It stays with the state through swaps, and is never given to another.
  double temperature;
  Stream stream;
  DeviceSpan<T> state;
  PinnedSpan<double> energy;  ///< One element, for a kernel or a copy to write.
};

namespace detail {

/// ReplicaExchange without its element type. It owns the replicas' streams and states, in the order of their
/// temperatures. It has no lock: one thread at a time uses it.
class Ladder {
 public:
  Ladder(const DeviceGroup& group, std::size_t state_size, std::size_t element_bytes,
         std::span<const double> temperatures, const ReplicaOptions& options);
  Ladder(Ladder&&) noexcept;
  Ladder& operator=(Ladder&&) noexcept;
  ~Ladder();

  [[nodiscard]] std::size_t size() const noexcept;
  [[nodiscard]] Replica<std::byte> at(std::size_t rung) const;
  std::vector<double> exchange();
  std::size_t insert(double temperature);
  void erase(std::size_t rung);
  [[nodiscard]] std::vector<SwapCount> swaps() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace detail

/// Runs copies of a system at a ladder of temperatures, spread over a group, and lets neighbours swap by the
/// Metropolis rule. A position on the ladder is a rung, and rung 0 is the coldest.
template <class T>
class ReplicaExchange {
 public:
  /// Each replica has `state_size` uninitialized elements. The temperatures must be positive and distinct.
  ReplicaExchange(const DeviceGroup& group, std::size_t state_size, std::span<const double> temperatures,
                  const ReplicaOptions& options = {})
      : ladder_(group, state_size, sizeof(T), temperatures, options) {}

  [[nodiscard]] std::size_t size() const noexcept { return ladder_.size(); }
  /// The replica at a rung. The result is valid until the next step(), insert() or erase().
  [[nodiscard]] Replica<T> operator[](std::size_t rung) const {
    const auto [id, temperature, stream, state, energy] = ladder_.at(rung);
    return {id, temperature, stream, detail::retype<T>(state), energy};
  }

  /// Calls `advance` for each replica, which must queue on the replica's stream its moves and the writing of
  /// its energy. Then neighbours try to swap: the even pairs in one step, and the odd pairs in the next.
  /// Returns the energy at each rung before the swaps.
  std::vector<double> step(const std::function<void(const Replica<T>&)>& advance) {
    for (std::size_t rung = 0; rung < size(); ++rung) advance((*this)[rung]);
    return ladder_.exchange();
  }

  /// Adds a replica, on the device with the fewest, that starts from the nearest one's state. Returns its
  /// rung.
  std::size_t insert(double temperature) { return ladder_.insert(temperature); }
  /// Removes the replica at a rung. At least one must stay.
  void erase(std::size_t rung) { ladder_.erase(rung); }

  /// For each rung but the last, its swaps with the next one, counted since those two became neighbours.
  [[nodiscard]] std::vector<SwapCount> swaps() const { return ladder_.swaps(); }

 private:
  detail::Ladder ladder_;
};

}  // namespace polygpu
