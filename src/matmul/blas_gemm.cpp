// Products by the vendor's BLAS. It is loaded by name and called through our own declarations, so it has to
// get a known product right before it is trusted.
#include <polygpu/buffer.hpp>
#include <polygpu/copy.hpp>

#include <algorithm>
#include <array>
#include <limits>
#include <mutex>
#include <vector>

#include "matmul/device_product.hpp"
#include "matmul/trials.hpp"
#include "runtime/device/device_state.hpp"
#include "runtime/trace/trace.hpp"
#include "seam/blas.hpp"
#include "support/log.hpp"

namespace polygpu::detail {
namespace {

/// What NVIDIA advises for Hopper, which is the most that any of its GPUs wants.
constexpr std::size_t epilogue_workspace_bytes = std::size_t{32} << 20;
constexpr std::size_t most_proposals = 8;

/// Small whole numbers, so that every type gets the product exactly; three sizes and mixed layouts, so that
/// no confusion of arguments goes unnoticed. With an epilogue there are two batches, which share B and the
/// bias.
template <class Input, class Output, bool has_epilogue>
bool gets_known_product_right(Device device) {
  constexpr std::size_t rows = 8;
  constexpr std::size_t columns = 24;
  constexpr std::size_t depth = 16;
  constexpr std::size_t batches = has_epilogue ? 2 : 1;
  constexpr std::size_t all_rows = batches * rows;
  constexpr float alpha = 2;
  constexpr float beta = 3;
  // From -3 to 3, with a period that divides none of the sizes.
  const auto element = [](std::size_t index) { return static_cast<float>(index * 5 % 7) - 3; };
  std::vector<Input> values;
  for (std::size_t index = 0; index < (all_rows + columns) * depth; ++index)
    values.emplace_back(element(index));

  const Stream stream(device);
  const StreamAt at(stream, {});
  DeviceBuffer<Input> operands(at, values.size());
  DeviceBuffer<Output> c(at, all_rows * columns);
  copy(at, values, operands);
  fill(at, c, Output(1));
  const MatrixView a(operands.span(), rows, depth);
  const MatrixView b(operands.subspan(all_rows * depth, columns * depth), depth, columns,
                     Layout::column_major);
  const Product first{scalar_of<Input>, Access::state(a), Access::state(b),
                      Access::state(MatrixView(c, rows, columns))};
  if constexpr (has_epilogue) {
    // The bias is the start of A.
    const Epilogue epilogue{.bias = first.a.data, .activation = Activation::relu};
    if (!blas_gemm_with_epilogue(at,
                                 {first, alpha, beta, {batches, rows * depth, 0, rows * columns}, epilogue}))
      return false;
  } else {
    blas_gemm(at, {first, alpha, beta});
  }
  std::vector<Output> result(c.size());
  copy(at, c, result);

  for (std::size_t index = 0; index < result.size(); ++index) {
    const std::size_t column = index % columns;
    float expected = beta;  // C starts as ones
    for (std::size_t k = 0; k < depth; ++k)
      expected += alpha * element(index / columns * depth + k) * element((all_rows + column) * depth + k);
    if (has_epilogue) expected = std::max(0.0F, expected + element(column));
    if (static_cast<SumOf<Output>>(result[index]) != expected) return false;
  }
  return true;
}

/// In the order of Scalar.
constexpr std::array blas_trials{
    gets_known_product_right<Half, float, false>, gets_known_product_right<BFloat16, float, false>,
    gets_known_product_right<float, float, false>, gets_known_product_right<double, double, false>};
constexpr std::array epilogue_trials{gets_known_product_right<Half, Half, true>,
                                     gets_known_product_right<BFloat16, BFloat16, true>,
                                     gets_known_product_right<float, float, true>};

/// Other errors say nothing about the library, so it gets another try next time.
bool is_fault_of_library(const Error& error) {
  return error.kind() == ErrorKind::unsupported || error.kind() == ErrorKind::vendor;
}

std::optional<std::string> find_blas_problem(Device device, Scalar input) {
  try {
    if (blas_trials.at(static_cast<std::size_t>(input))(device)) return std::nullopt;
    std::string problem = text::concat(backend::blas_name(), " got a known product wrong");
    log(LogLevel::warn, problem, " on device ", device.index());
    return problem;
  } catch (const Error& error) {
    if (!is_fault_of_library(error)) throw;
    log(LogLevel::info, backend::blas_name(), " cannot be used: ", error.what());
    return text::concat(backend::blas_name(), " cannot be used (", error.what(), ')');
  }
}

bool try_blas_epilogues(Device device, Scalar input) {
  try {
    if (epilogue_trials.at(static_cast<std::size_t>(input))(device)) return true;
  } catch (const Error& error) {
    if (!is_fault_of_library(error)) throw;
  }
  log(LogLevel::info, backend::blas_name(), " did not get a known product with a bias right on device ",
      device.index(), ", so biases and activations take a kernel of their own");
  return false;
}

// BLAS is column-major, and so sees each row-major matrix as its transpose.
backend::BlasProduct blas_product_of(const DeviceProduct& product) {
  const auto operand_of = [](const RawMatrix& matrix, std::size_t stride) {
    return backend::BlasProduct::Operand{matrix.data, static_cast<int>(matrix.leading_dimension),
                                         !matrix.is_row_major(), static_cast<std::int64_t>(stride)};
  };
  return {.input = product.input,
          .m = static_cast<int>(product.c.columns),
          .n = static_cast<int>(product.c.rows),
          .k = static_cast<int>(product.a.columns),
          .alpha = product.alpha,
          .beta = product.beta,
          .a = operand_of(product.b, product.batches.b_stride),
          .b = operand_of(product.a, product.batches.a_stride),
          .c = product.c.data,
          .c_leading_dimension = static_cast<int>(product.c.leading_dimension),
          .is_c_narrow = product.is_narrow(),
          .c_batch_stride = static_cast<std::int64_t>(product.batches.c_stride),
          .batches = static_cast<int>(product.batches.count)};
}

trace::Label blas_label(const DeviceProduct& product) {
  return {
      Trace::Kind::compute, text::concat(backend::blas_name(), " gemm"),
      text::concat(R"(,"m":)", product.c.rows, R"(,"n":)", product.c.columns, R"(,"k":)", product.a.columns)};
}

/// Holds a stream's Lt handle and a workspace, for one product.
class LtCall {
 public:
  LtCall(const StreamAt& stream, const DeviceProduct& product)
      : product_(product),
        workspace_(stream, epilogue_workspace_bytes),
        call_("multiplying", stream),
        queue_(state_of(stream.stream)),
        lock_(queue_.blas_mutex),
        epilogue_{.bias = product.epilogue.bias,
                  .applies_relu = product.epilogue.activation == Activation::relu,
                  .applies_gelu = product.epilogue.activation == Activation::gelu,
                  .workspace = {workspace_.data(), workspace_.size()}} {
    if (queue_.blas_lt != nullptr) return;
    backend::BlasLt created = nullptr;
    call_.check(backend::create_blas_lt(created));
    queue_.blas_lt = created;
  }

  [[nodiscard]] std::vector<backend::BlasAlgorithm> propose(std::size_t wanted) const {
    return backend::propose_algorithms(queue_.blas_lt, blas_product_of(product_), epilogue_, wanted);
  }

  /// Returns false if the library refuses.
  [[nodiscard]] bool multiply(const backend::BlasAlgorithm& algorithm) const {
    const trace::Work traced(queue_, [&] { return blas_label(product_); });
    const backend::Status status =
        backend::multiply(queue_.blas_lt, blas_product_of(product_), epilogue_, algorithm, queue_.handle);
    if (status.outcome == backend::Outcome::unsupported) return false;
    call_.check(status);
    return true;
  }

 private:
  const DeviceProduct& product_;
  DeviceBuffer<std::byte> workspace_;
  Call call_;
  StreamState& queue_;
  std::scoped_lock<backend::PrivateMutex> lock_;
  backend::BlasEpilogue epilogue_;
};

}  // namespace

const std::optional<std::string>& blas_problem(Device device, Scalar input) {
  static auto& results = *new TrialResults<std::optional<std::string>>;
  return results.find(device, input, find_blas_problem);
}

bool has_blas_epilogues(Device device, Scalar input) {
  static auto& results = *new TrialResults<bool>;
  return input != Scalar::float64 && backend::has_blas_lt() &&
         results.find(device, input, try_blas_epilogues);
}

bool fits_blas(const Product& product) noexcept {
  return std::ranges::all_of(std::array{&product.a, &product.b, &product.c}, [](const RawMatrix* matrix) {
    return std::max({matrix->rows, matrix->columns, matrix->leading_dimension}) <=
           std::numeric_limits<int>::max();
  });
}

// A handle for each stream: rocBLAS keeps one workspace in a handle, which two streams would race for.
void blas_gemm(const StreamAt& stream, const DeviceProduct& product) {
  const Call call("multiplying", stream);
  StreamState& queue = state_of(stream.stream);
  const std::scoped_lock lock(queue.blas_mutex);
  if (queue.blas == nullptr) {
    backend::Blas created = nullptr;
    call.check(backend::create_blas(created));
    queue.blas = created;
  }
  if (queue.blas_stream != queue.handle) call.check(backend::set_stream(queue.blas, queue.handle));
  queue.blas_stream = queue.handle;
  const trace::Work traced(queue, [&] { return blas_label(product); });
  call.check(backend::multiply(queue.blas, blas_product_of(product)));
}

bool suits_blas_epilogue(const DeviceProduct& product) {
  if (product.epilogue.bias != nullptr && product.epilogue.has_bias_for_rows) return false;
  const auto is_aligned = [](const std::byte* first, std::size_t stride_bytes) {
    return (reinterpret_cast<std::uintptr_t>(first) | stride_bytes) % backend::epilogue_alignment == 0;
  };
  const auto& [count, a_stride, b_stride, c_stride] = product.batches;
  return is_aligned(product.a.data, a_stride * product.a.element_bytes) &&
         is_aligned(product.b.data, b_stride * product.b.element_bytes) &&
         is_aligned(product.c.data, c_stride * product.c.element_bytes) &&
         is_aligned(product.epilogue.bias, 0);
}

std::vector<backend::BlasAlgorithm> blas_algorithms(const StreamAt& stream, const DeviceProduct& product) {
  return LtCall(stream, product).propose(most_proposals);
}

bool blas_gemm_with_epilogue(const StreamAt& stream, const DeviceProduct& product,
                             const backend::BlasAlgorithm* algorithm) {
  if (!suits_blas_epilogue(product)) return false;
  const LtCall call(stream, product);
  if (algorithm != nullptr) return call.multiply(*algorithm);
  const std::vector<backend::BlasAlgorithm> favourite = call.propose(1);
  return !favourite.empty() && call.multiply(favourite.front());
}

}  // namespace polygpu::detail
