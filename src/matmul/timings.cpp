#include "matmul/timings.hpp"

#include <polygpu/buffer.hpp>
#include <polygpu/copy.hpp>
#include <polygpu/event.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <optional>
#include <random>

#include "matmul/ranges.hpp"
#include "matmul/trials.hpp"
#include "seam/blas.hpp"
#include "support/log.hpp"

namespace polygpu::detail {
namespace {

constexpr std::size_t rounds_of_methods = 3;
/// Proposals differ by a few percent, and some show their gain only at the GPU's power limit.
constexpr std::size_t rounds_of_proposals = 25;
constexpr double clear_gain = 1.1;

/// Zeros would draw less power than real data, and so run quicker.
template <class Input>
DeviceBuffer<Input> random_operand(const StreamAt& stream, std::size_t size) {
  constexpr std::size_t period = 10007;
  std::minstd_rand random(1);  // Every run times the same product.
  std::uniform_real_distribution<float> uniform(-1, 1);
  std::vector<Input> pattern;
  while (pattern.size() < std::min(period, size)) pattern.emplace_back(uniform(random));

  DeviceBuffer<Input> values(stream, size);
  copy(stream, pattern, values.subspan(0, pattern.size()));
  for (std::size_t filled = pattern.size(); filled < size; filled *= 2) {
    const std::size_t more = std::min(filled, size - filled);
    copy(stream, values.subspan(0, more), values.subspan(filled, more));
  }
  return values;
}

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// A GPU slows down in steps as it reaches its power limit. So the methods take turns, and each run is
/// compared with the first of its own round.
std::vector<Seconds> time_in_turns(const StreamAt& stream, const DeviceProduct& product,
                                   std::span<const Method> methods, std::size_t rounds) {
  for (const Method method : methods) enqueue_product(stream, product, method);  // It loads the kernel.
  Event start(stream.stream.device(), Timing::on);
  Event stop(stream.stream.device(), Timing::on);
  std::vector<double> seconds_of_first;
  std::vector<std::vector<double>> ratios(methods.size());
  for (std::size_t run = 0; run < rounds * methods.size(); ++run) {
    const std::size_t turn = run % methods.size();
    start.record(stream);
    enqueue_product(stream, product, methods[turn]);
    stop.record(stream);
    const double seconds = elapsed(start, stop).count();
    if (turn == 0) seconds_of_first.push_back(seconds);
    ratios[turn].push_back(seconds / seconds_of_first.back());
  }
  std::vector<Seconds> times;
  times.reserve(methods.size());
  for (const std::vector<double>& own : ratios)
    times.emplace_back(median_of(own) * median_of(seconds_of_first));
  return times;
}

template <class Input>
std::vector<Seconds> time_methods_for(Device device, std::span<const Method> methods, std::size_t side,
                                      std::size_t depth) {
  const Stream stream(device);
  const StreamAt at(stream, {});
  const DeviceBuffer<Input> operand = random_operand<Input>(at, side * depth);
  DeviceBuffer<SumOf<Input>> c(at, side * side);
  const Product product = product_of(MatrixView(operand, side, depth), MatrixView(operand, depth, side),
                                     MatrixView(c, side, side));
  return time_in_turns(at, {product, 1, 0}, methods, rounds_of_methods);
}

/// `product` gives the shape. Its own matrices may not be ready, and its C must stay as it is.
template <class Input>
std::optional<backend::BlasAlgorithm> find_quickest_algorithm(Device device, DeviceProduct product) {
  const auto elements_of = [&](const RawMatrix& matrix, std::size_t stride) {
    return (product.batches.count - 1) * stride + line_count(matrix) * matrix.leading_dimension;
  };
  const Stream stream(device);
  const StreamAt at(stream, {});
  const std::vector<backend::BlasAlgorithm> algorithms = blas_algorithms(at, product);
  if (algorithms.empty()) return std::nullopt;

  DeviceBuffer<Input> a = random_operand<Input>(at, elements_of(product.a, product.batches.a_stride));
  DeviceBuffer<Input> b = random_operand<Input>(at, elements_of(product.b, product.batches.b_stride));
  DeviceBuffer<std::byte> c(at, elements_of(product.c, product.batches.c_stride) * product.c.element_bytes);
  DeviceBuffer<std::byte> bias(at, product.c.columns * product.c.element_bytes);
  fill(at, c, std::byte{0});
  fill(at, bias, std::byte{0});
  product.a.data = reinterpret_cast<std::byte*>(a.data());
  product.b.data = reinterpret_cast<std::byte*>(b.data());
  product.c.data = c.data();
  if (product.epilogue.bias != nullptr) product.epilogue.bias = bias.data();

  std::vector<Method> methods;
  methods.reserve(algorithms.size());
  for (const backend::BlasAlgorithm& algorithm : algorithms)
    methods.push_back({.uses_blas = true, .uses_blas_for_epilogue = true, .algorithm = &algorithm});
  const std::vector<Seconds> times = time_in_turns(at, product, methods, rounds_of_proposals);
  const auto quickest = static_cast<std::size_t>(std::ranges::min_element(times) - times.begin());
  log(LogLevel::debug, "on device ", device.index(), ", proposal ", quickest, " of ", backend::blas_name(),
      " took ", times[quickest].count(), " s, and its favourite ", times[0].count(), " s");
  return algorithms[quickest];
}

/// All that the library's proposals and their times depend on.
std::vector<std::size_t> tuning_key_of(Device device, const DeviceProduct& product) {
  const auto& [count, a_stride, b_stride, c_stride] = product.batches;
  std::vector<std::size_t> key{count, a_stride, b_stride, c_stride};
  const auto add = [&](auto... facts) { (key.push_back(static_cast<std::size_t>(facts)), ...); };
  add(device.index(), product.input, product.beta != 0, product.epilogue.bias != nullptr,
      product.epilogue.activation);
  for (const RawMatrix& matrix : {product.a, product.b, product.c})
    add(matrix.rows, matrix.columns, matrix.leading_dimension, matrix.layout, matrix.element_bytes);
  return key;
}

/// Any thread may ask. It holds `mutex` while it times a new shape, so that no other timing disturbs it.
struct TunedShapes {
  backend::PrivateMutex mutex;
  std::map<std::vector<std::size_t>, std::optional<backend::BlasAlgorithm>> algorithms;
};

}  // namespace

std::vector<Seconds> time_methods(Device device, Scalar input, std::span<const Method> methods,
                                  std::size_t side, std::size_t depth) {
  // In the order of Scalar.
  constexpr std::array timings{time_methods_for<Half>, time_methods_for<BFloat16>, time_methods_for<float>,
                               time_methods_for<double>};
  return timings.at(static_cast<std::size_t>(input))(device, methods, side, depth);
}

std::size_t clearly_quickest(std::span<const Seconds> times) {
  std::size_t best = 0;
  for (std::size_t i = 1; i < times.size(); ++i) {
    if (times[i] * clear_gain < times[best]) best = i;
  }
  return best;
}

const backend::BlasAlgorithm* quickest_algorithm(Device device, const DeviceProduct& product) {
  const bool has_terms = product.alpha != 0 && product.a.columns != 0 && product.c.region().bytes() != 0;
  const bool is_one_call = product.batches.count != 0 && product.batches.count <= max_kernel_batches;
  if (!has_terms || !is_one_call || !fits_blas(product) || !suits_blas_epilogue(product)) return nullptr;
  // In the order of Scalar. The library has no epilogues for float64.
  constexpr std::array searches{find_quickest_algorithm<Half>, find_quickest_algorithm<BFloat16>,
                                find_quickest_algorithm<float>};
  const auto search = searches.at(static_cast<std::size_t>(product.input));

  static auto& tuned = *new TunedShapes;
  const std::vector<std::size_t> key = tuning_key_of(device, product);
  const std::scoped_lock lock(tuned.mutex);
  if (!tuned.algorithms.contains(key))
    tuned.algorithms.emplace(key, run_trial([&] { return search(device, product); }));
  const auto& quickest = tuned.algorithms.at(key);
  return quickest ? &*quickest : nullptr;
}

}  // namespace polygpu::detail
