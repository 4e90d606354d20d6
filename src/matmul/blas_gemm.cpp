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
#include "runtime/device/device_state.hpp"
#include "runtime/trace/trace.hpp"
#include "seam/blas.hpp"
#include "support/log.hpp"

namespace polygpu::detail {
namespace {

/// Small whole numbers, so that every type gets the product exactly; three sizes and mixed layouts, so that
/// no confusion of arguments goes unnoticed.
template <class Input, class Output>
bool gets_known_product_right(Device device) {
  constexpr std::size_t rows = 8;
  constexpr std::size_t columns = 24;
  constexpr std::size_t depth = 16;
  constexpr int alpha = 2;
  constexpr int beta = 3;
  // From -3 to 3, with a period that divides none of the sizes.
  const auto element = [](std::size_t index) { return static_cast<float>(index * 5 % 7) - 3; };
  std::vector<Input> values;
  for (std::size_t index = 0; index < (rows + columns) * depth; ++index) values.emplace_back(element(index));

  const Stream stream(device);
  const StreamAt at(stream, {});
  DeviceBuffer<Input> operands(at, values.size());
  DeviceBuffer<Output> c(at, rows * columns);
  copy(at, values, operands);
  fill(at, c, 1);
  const MatrixView a(operands.subspan(0, rows * depth), rows, depth);
  const MatrixView b(operands.subspan(rows * depth, columns * depth), depth, columns, Layout::column_major);
  blas_gemm(at, {product_of(a, b, MatrixView(c, rows, columns)), alpha, beta});
  std::vector<Output> result(c.size());
  copy(at, c, result);

  for (std::size_t index = 0; index < result.size(); ++index) {
    Output expected = beta;  // C starts as ones
    for (std::size_t k = 0; k < depth; ++k) {
      expected +=
          alpha * element(index / columns * depth + k) * element((rows + index % columns) * depth + k);
    }
    if (result[index] != expected) return false;
  }
  return true;
}

/// In the order of Scalar.
constexpr std::array blas_trials{
    gets_known_product_right<Half, float>, gets_known_product_right<BFloat16, float>,
    gets_known_product_right<float, float>, gets_known_product_right<double, double>};

/// What the trial found for one GPU and one input type. Any thread may ask. The first runs the trial while it
/// holds `mutex`, and the others wait for it. Once `is_known` is set, `problem` never changes and is read
/// without the lock.
struct BlasTrialResult {
  backend::PrivateMutex mutex;
  bool is_known = false;
  std::optional<std::string> problem;
};

std::optional<std::string> find_blas_problem(Device device, Scalar input) {
  try {
    if (blas_trials.at(static_cast<std::size_t>(input))(device)) return std::nullopt;
    std::string problem = text::concat(backend::blas_name(), " got a known product wrong");
    log(LogLevel::warn, problem, " on device ", device.index());
    return problem;
  } catch (const Error& error) {
    // These say nothing about the library, so it gets another try next time.
    if (error.kind() != ErrorKind::unsupported && error.kind() != ErrorKind::vendor) throw;
    log(LogLevel::info, backend::blas_name(), " cannot be used: ", error.what());
    return text::concat(backend::blas_name(), " cannot be used (", error.what(), ')');
  }
}

// BLAS is column-major, and so sees each row-major matrix as its transpose.
backend::BlasProduct::Operand blas_operand_of(const RawMatrix& matrix) {
  return {matrix.data, static_cast<int>(matrix.leading_dimension), !matrix.is_row_major()};
}

}  // namespace

const std::optional<std::string>& blas_problem(Device device, Scalar input) {
  using ResultsOfGpu = std::array<BlasTrialResult, blas_trials.size()>;
  static auto& results = *new std::vector<ResultsOfGpu>(discover().devices.size());
  const auto gpu = static_cast<std::size_t>(state_of(device).gpu.ordinal);
  BlasTrialResult& result = results[gpu].at(static_cast<std::size_t>(input));
  const std::scoped_lock lock(result.mutex);
  if (!result.is_known) {
    result.problem = find_blas_problem(device, input);
    result.is_known = true;
  }
  return result.problem;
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
  const RawMatrix& c = product.c;
  const trace::Work traced(queue, [&] {
    return trace::Label{
        Trace::Kind::compute, text::concat(backend::blas_name(), " gemm"),
        text::concat(R"(,"m":)", c.rows, R"(,"n":)", c.columns, R"(,"k":)", product.a.columns)};
  });
  call.check(backend::multiply(queue.blas, {.input = product.input,
                                            .m = static_cast<int>(c.columns),
                                            .n = static_cast<int>(c.rows),
                                            .k = static_cast<int>(product.a.columns),
                                            .alpha = product.alpha,
                                            .beta = product.beta,
                                            .a = blas_operand_of(product.b),
                                            .b = blas_operand_of(product.a),
                                            .c = c.data,
                                            .c_leading_dimension = static_cast<int>(c.leading_dimension),
                                            .is_c_narrow = c.element_bytes == sizeof(Half)}));
}

}  // namespace polygpu::detail
