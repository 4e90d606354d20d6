// How a stand-in for a vendor's library, such as cuBLAS, works on a simulated device. Its arithmetic is host
// code that the checker cannot see, so each routine says beforehand which memory it touches.
#pragma once

#include <polygpu/sim/runtime_types.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <vector>

namespace polygpu::sim {

/// One dimension of an operand, in elements.
struct Axis {
  std::int64_t count;
  std::int64_t stride = 1;
};

/// The innermost axis comes first: a matrix is {{rows}, {columns, leading_dimension}}. One element has none.
using Axes = std::vector<Axis>;

/// Device memory that a routine touches.
struct Operand {
  enum class Use : std::uint8_t { read, write, update };

  const char* name;  ///< The parameter's, for reports.
  Use use;
  const void* first;
  std::size_t element_bytes;
  Axes axes{};
};

template <class T>
Operand reads(const char* name, const T* first, Axes axes = {}) {
  return {name, Operand::Use::read, first, sizeof(T), std::move(axes)};
}

template <class T>
Operand writes(const char* name, T* first, Axes axes = {}) {
  return {name, Operand::Use::write, first, sizeof(T), std::move(axes)};
}

template <class T>
Operand updates(const char* name, T* first, Axes axes = {}) {
  return {name, Operand::Use::update, first, sizeof(T), std::move(axes)};
}

struct LibraryWork {
  const char* routine;  ///< For reports. It must last as long as the program.
  std::vector<Operand> operands;
  /// Runs on the stream's worker, and again for each launch of a graph. It may make no runtime call.
  std::function<void()> compute;
  /// It passes bytes on as a copy does, so they need not be initialized.
  bool only_moves = false;
};

/// Thrown by `compute` for what would be an illegal address on a GPU. Its text follows the routine's name in
/// the report: "finds the column 9 in a matrix of 4 columns".
struct LibraryFault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Thrown by `compute` to fail the device for any other cause, which is printed.
struct LibraryFailure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Queues the work as a kernel is queued, or adds it to the stream's capture. As on a GPU, an operand that
/// the device cannot reach is no error here: the cause is printed, and the device fails when the work's turn
/// comes.
polygpuSimError_t enqueue(polygpuSimStream_t stream, LibraryWork work) noexcept;

/// For `compute`, before it touches an operand whose address it has read from device memory.
void touch(const Operand& operand);

/// Whether the host cannot read it on a machine with GPUs.
bool is_device_memory(const void* address);

/// The ordinal of the stream's device, or -1 if it is no stream.
int device_of(polygpuSimStream_t stream) noexcept;

}  // namespace polygpu::sim
