// Scans of buffers and spans. `combine` must be associative, and need not be commutative. The output has the
// input's type and size, and may be the input itself.
#pragma once

#include <polygpu/algorithms/detail/operands.hpp>
#include <polygpu/algorithms/detail/primitives.hpp>
#include <polygpu/copy.hpp>

#include <cstddef>
#include <functional>

namespace polygpu {

namespace detail {

/// Scans a sequence that comes in parts: the pieces of a long span, or the shards of an array. Each part is
/// scanned as if it were the first, and then the total of the earlier ones is carried into it.
template <class T, class Combine, bool is_exclusive>
struct Scan {
  /// Puts `*carry` in front of each element. In an exclusive scan the first has nothing else yet.
  struct CarryInto {
    POLYGPU_DEVICE void operator()(std::size_t index) const {
      const T carried = is_exclusive && index == 0 ? *carry : combine(*carry, output[index]);
      output[index] = carried;
    }

    const T* carry;
    T* output;
    Returning<T, Combine> combine;
  };

  /// Turns `*total` from an exclusive scan's last input into its total.
  struct AddLastOutput {
    POLYGPU_DEVICE void operator()() const {
      const T sum = combine(*last_output, *total);
      *total = sum;
    }

    const T* last_output;
    T* total;
    Returning<T, Combine> combine;
  };

  void carry_into(const StreamAt& stream, const T* carry, DeviceSpan<T> output) const {
    parallel_for(stream, output.size(), CarryInto{carry, output.data(), {combine}});
  }

  /// An exclusive scan starts with `*first`. Without that it leaves its first output alone.
  void scan_piece(const StreamAt& stream, const T* input, T* output, std::size_t size, const T* first) const {
    const auto operation = as_primitive_operation<T>(combine);
    if constexpr (is_exclusive) {
      if (first == nullptr) return scan_piece(stream, input + 1, output + 1, size - 1, input);
      if (size == 0) return;
      run_primitive("exclusive_scan", stream, [&](PrimitiveCall& call) {
        return primitives::exclusive_scan(call, input, output, static_cast<int>(size), first, operation);
      });
    } else {
      run_primitive("inclusive_scan", stream, [&](PrimitiveCall& call) {
        return primitives::inclusive_scan(call, input, output, static_cast<int>(size), operation);
      });
    }
  }

  /// Scans a span of any length. `total` is empty, or gets the combination of `*first` and all inputs.
  void run(const StreamAt& stream, DeviceSpan<const T> input, DeviceSpan<T> output, const T* first,
           DeviceSpan<T> total = {}) const {
    const std::vector<Range> pieces = pieces_of(input.size());
    DeviceBuffer<T> carries(stream, pieces.empty() ? 0 : pieces.size() - 1);
    for (std::size_t number = 0; number < pieces.size(); ++number) {
      const Range piece = pieces[number];
      const DeviceSpan<T> so_far = number < carries.size() ? carries.subspan(number, 1) : total;
      const DeviceSpan<T> last_output = output.subspan(piece.end - 1, 1);
      if (is_exclusive && !so_far.empty()) copy(stream, input.subspan(piece.end - 1, 1), so_far);
      scan_piece(stream, input.data() + piece.begin, output.data() + piece.begin, piece.size(),
                 number == 0 ? first : nullptr);
      if (number != 0)
        carry_into(stream, carries.data() + number - 1, output.subspan(piece.begin, piece.size()));
      if (so_far.empty()) continue;
      if (!is_exclusive) {
        copy(stream, last_output, so_far);
      } else if (piece.end > 1 || first != nullptr) {
        run_once(stream, AddLastOutput{last_output.data(), so_far.data(), {combine}});
      }
    }
  }

  Combine combine;
};

template <class T>
struct Store {
  POLYGPU_DEVICE void operator()() const { *place = value; }

  T* place;
  T value;
};

/// Unlike fill(), it takes a value of any size.
template <class T>
DeviceBuffer<T> buffer_of_one(const StreamAt& stream, const T& value) {
  DeviceBuffer<T> buffer(stream, 1);
  run_once(stream, Store<T>{buffer.data(), value});
  return buffer;
}

inline void check_scan(const ArgumentChecks& checks, const Operand& input, const Operand& output) {
  checks.require_equal_sizes({input, output});
  checks.require_same_or_apart(input, output);
}

}  // namespace detail

/// Queues output[i] = input[0] + ... + input[i], with `combine` for the plus.
template <detail::OnDevice Input, detail::OnDevice Output, class Combine = std::plus<>>
void inclusive_scan(StreamAt stream, const Input& input, Output&& output, const Combine& combine = {}) {
  detail::check_scan({"inclusive_scan", stream}, {"input", input}, {"output", output});
  detail::Scan<detail::ElementOf<Output>, Combine, false>{combine}.run(
      stream, detail::input_span(stream, input), detail::output_span(stream, output), nullptr);
}

/// Queues output[i] = first + input[0] + ... + input[i - 1], with `combine` for the plus.
template <detail::OnDevice Input, detail::OnDevice Output, class Combine = std::plus<>>
void exclusive_scan(StreamAt stream, const Input& input, Output&& output,
                    const detail::ElementOf<Output>& first = {}, const Combine& combine = {}) {
  detail::check_scan({"exclusive_scan", stream}, {"input", input}, {"output", output});
  const auto on_device = detail::buffer_of_one(stream, first);
  detail::Scan<detail::ElementOf<Output>, Combine, true>{combine}.run(
      stream, detail::input_span(stream, input), detail::output_span(stream, output), on_device.data());
}

}  // namespace polygpu
