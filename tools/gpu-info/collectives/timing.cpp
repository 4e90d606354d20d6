#include "gpu-info/collectives/timing.hpp"

#include <polygpu/buffer.hpp>
#include <polygpu/copy.hpp>

#include <algorithm>
#include <chrono>
#include <numeric>
#include <stdexcept>

#include "gpu-info/job.hpp"

namespace {

namespace pg = polygpu;
using Buffers = std::vector<pg::DeviceBuffer<float>>;

// The data repeats after a prime number of elements, so that a part in the wrong place shows.
constexpr std::size_t data_period = 251;

/// Whole numbers, whose sums are exact in any order.
float input_of(std::size_t rank, std::size_t index) {
  return static_cast<float>(1 + (7 * rank + index) % data_period);
}

bool is_split_among_ranks(Collective collective) {
  return collective == Collective::all_gather || collective == Collective::reduce_scatter ||
         collective == Collective::all_to_all;
}

/// One collective of one size, with its operands on this process's devices.
class Exercise {
 public:
  Exercise(pg::Communicator& communicator, Collective collective, std::size_t elements)
      : communicator_(communicator),
        collective_(collective),
        part_(elements / communicator.size()),
        sums_(data_period) {
    for (std::size_t index = 0; index < data_period; ++index) {
      for (std::size_t rank = 0; rank < communicator.size(); ++rank) sums_[index] += input_of(rank, index);
    }
    for (std::size_t place = 0; place < communicator.group().size(); ++place) {
      const pg::Stream& stream = communicator.stream(place);
      std::vector<float> values(collective == Collective::all_gather ? part_ : elements);
      for (std::size_t index = 0, rank = communicator.rank(place); index < values.size(); ++index)
        values[index] = input_of(rank, index);
      pg::copy(stream, values, inputs_.emplace_back(stream, values.size()));
      outputs_.emplace_back(stream, collective == Collective::reduce_scatter ? part_ : elements);
    }
  }

  void clear_outputs() {
    for (auto& output : outputs_) pg::fill(output.stream(), output, 0);
  }

  void queue() {
    switch (collective_) {
      case Collective::all_reduce: return communicator_.all_reduce(inputs_, outputs_);
      case Collective::all_gather: return communicator_.all_gather(inputs_, outputs_);
      case Collective::reduce_scatter: return communicator_.reduce_scatter(inputs_, outputs_);
      case Collective::all_to_all: return communicator_.all_to_all(inputs_, outputs_);
      case Collective::broadcast: return communicator_.broadcast(inputs_, outputs_, 0);
      case Collective::reduce: return communicator_.reduce(inputs_, outputs_, 0);
    }
  }

  /// Such as " 2 5", or empty.
  [[nodiscard]] std::string ranks_with_wrong_results() const {
    std::string ranks;
    for (std::size_t place = 0; place < outputs_.size(); ++place) {
      const std::size_t rank = communicator_.rank(place);
      if (collective_ == Collective::reduce && rank != 0) continue;
      std::vector<float> values(outputs_[place].size());
      pg::copy(outputs_[place].stream(), outputs_[place], values);
      std::size_t index = 0;
      while (index < values.size() && values[index] == expected(rank, index)) ++index;
      if (index < values.size()) ranks += ' ' + std::to_string(rank);
    }
    return ranks;
  }

 private:
  [[nodiscard]] float expected(std::size_t rank, std::size_t index) const {
    switch (collective_) {
      case Collective::all_gather: return input_of(index / part_, index % part_);
      case Collective::reduce_scatter: return sums_[(rank * part_ + index) % data_period];
      case Collective::all_to_all: return input_of(index / part_, rank * part_ + index % part_);
      case Collective::broadcast: return input_of(0, index);
      case Collective::all_reduce:
      case Collective::reduce: break;
    }
    return sums_[index % data_period];
  }

  pg::Communicator& communicator_;
  Collective collective_;
  std::size_t part_;
  std::vector<float> sums_;  ///< Over all ranks, for one period.
  Buffers inputs_, outputs_;
};

}  // namespace

std::size_t least_bytes_of(Collective collective, std::size_t ranks) {
  return sizeof(float) * (is_split_among_ranks(collective) ? ranks : 1);
}

CollectiveTime time_collective(pg::Communicator& communicator, Collective collective, std::size_t bytes,
                               std::size_t iterations) {
  using std::chrono::nanoseconds, std::chrono::steady_clock;
  bytes -= bytes % least_bytes_of(collective, communicator.size());
  Exercise exercise(communicator, collective, bytes / sizeof(float));
  constexpr std::size_t warm_up_calls = 5;
  for (std::size_t call = 0; call < std::min(warm_up_calls, iterations); ++call) exercise.queue();
  exercise.clear_outputs();
  communicator.barrier();
  communicator.synchronize();

  const auto start = steady_clock::now();
  for (std::size_t call = 0; call < iterations; ++call) exercise.queue();
  communicator.synchronize();
  const nanoseconds own_time = steady_clock::now() - start;

  const std::vector<std::string> wrong = job::all_gather(exercise.ranks_with_wrong_results());
  if (const std::string ranks = std::accumulate(wrong.begin(), wrong.end(), std::string()); !ranks.empty())
    throw std::runtime_error("with " + std::to_string(bytes) + " bytes, the result was wrong on rank(s)" +
                             ranks + "; run gpu-info check");
  std::chrono::duration<double> total{};
  for (const std::string& time : job::all_gather(std::to_string(own_time.count())))
    total += nanoseconds(std::stoll(time));
  return {bytes, total.count() / static_cast<double>(job::size() * iterations)};
}
