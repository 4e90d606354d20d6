#pragma once

#include <functional>
#include <memory>

#include "compat/rand/sequence.hpp"

namespace polygpu::port::random_numbers {

/// What tells the generators apart, as the host sees them.
struct Family {
  std::unique_ptr<Sequence> (*make_sequence)(const Options& options);
  bool is_quasirandom = false;
  bool has_64_bits = false;
  bool can_skip = false;  ///< It takes an offset, and a new seed does not bring it back to the start.
  bool takes_normals_in_pairs = false;
};

/// Fills an array with numbers from the sequence that it was made for.
using Draw = std::function<void(const Output&)>;

}  // namespace polygpu::port::random_numbers

/// A generator of the host API. As in cuRAND, one host thread at a time may use it.
struct curandGenerator_st {
  using Options = polygpu::port::random_numbers::Options;

  /// Takes effect with the next numbers. Those that are queued keep the sequence that they have.
  void restart();
  /// Moves on by that many of the offset's units, and returns what draws the numbers in between.
  polygpu::port::random_numbers::Draw reserve(unsigned long long steps);

  polygpu::port::random_numbers::Family family;
  Options options;  ///< Its offset is where a restart would go on from.
  bool is_on_host = false;
  cudaStream_t stream = nullptr;

  struct SharedSequence;
  std::shared_ptr<SharedSequence> sequence{};
  unsigned long long position = 0;
};
