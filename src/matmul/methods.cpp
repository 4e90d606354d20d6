// Chooses the kernels for a product. How ours compare with the vendor's differs from one GPU to the next, and
// has been measured on few, so for large products each GPU is timed once.
#include "matmul/methods.hpp"

#include <polygpu/buffer.hpp>
#include <polygpu/copy.hpp>
#include <polygpu/event.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "matmul/ranges.hpp"
#include "matmul/trials.hpp"
#include "seam/blas.hpp"
#include "support/log.hpp"

namespace polygpu::detail {
namespace {

constexpr std::size_t timed_depth = 2048;
constexpr std::size_t timed_runs = 3;
constexpr double clear_gain = 1.1;

/// The elements of a C that keeps the whole GPU busy. It is 0 on the simulator, which is never timed.
std::size_t elements_to_fill_gpu(Device device) {
  return backend::elements_to_fill(device.properties()) *
         static_cast<std::size_t>(state_of(device).gpu.partition_count);
}

std::size_t timed_side(Device device) {
  constexpr std::size_t multiple = 256;
  const double side = std::sqrt(2 * static_cast<double>(elements_to_fill_gpu(device)));
  return round_up_to_multiple(static_cast<std::size_t>(side), multiple);
}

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

template <class Input>
std::vector<Seconds> time_methods_for(Device device, std::span<const Method> methods, std::size_t side,
                                      std::size_t depth) {
  const Stream stream(device);
  const StreamAt at(stream, {});
  const DeviceBuffer<Input> operand = random_operand<Input>(at, side * depth);
  DeviceBuffer<SumOf<Input>> c(at, side * side);
  const DeviceProduct product(product_of(MatrixView(operand, side, depth), MatrixView(operand, depth, side),
                                         MatrixView(c, side, side)),
                              1, 0);
  Event start(device, Timing::on);
  Event stop(device, Timing::on);
  std::vector<Seconds> times;
  for (const Method method : methods) {
    // The first run also loads the kernel.
    Seconds best = Seconds::max();
    for (std::size_t run = 0; run <= timed_runs; ++run) {
      start.record(at);
      enqueue_product(at, product, method);
      stop.record(at);
      best = std::min(best, elapsed(start, stop));
    }
    times.push_back(best);
  }
  return times;
}

std::string describe_method(Method method) {
  if (!method.tries_split()) return std::string(method.kernel_name());
  return text::concat("split precision on ",
                      method.split == SplitKernel::blas ? backend::blas_name() : "portable");
}

/// A GPU's candidates for one type of input are always the same. The first is taken where none is timed.
Method quickest_method(Device device, Scalar input, const std::vector<Method>& candidates) {
  if (candidates.size() == 1 || timed_side(device) == 0) return candidates.front();
  static auto& results = *new TrialResults<Method>;
  try {
    return results.find(device, input, [&](Device, Scalar) {
      const auto times = time_methods(device, input, candidates, timed_side(device), timed_depth);
      for (std::size_t i = 0; i < times.size(); ++i) {
        log(LogLevel::debug, "a trial product on device ", device.index(), " took ", times[i].count(),
            " s with ", describe_method(candidates[i]));
      }
      return candidates[clearly_quickest(times)];
    });
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::out_of_memory) throw;
    return candidates.front();
  }
}

Method choose_plain_method(Device device, const Product& product, MatmulKernel kernel) {
  const Method portable{};
  const Method blas{.uses_blas = true};
  if (kernel == MatmulKernel::portable) return portable;
  if (const auto& problem = blas_problem(device, product.input)) {
    if (kernel == MatmulKernel::automatic) return portable;
    Operation("choosing a matmul kernel", state_of(device))
        .fail(ErrorKind::unsupported, *problem + "; choose the portable kernel");
  }
  // The vendor has kernels for small and skinny products too, and we have one for all.
  const bool is_large =
      std::min(product.c.rows, product.c.columns) >= timed_side(device) && product.a.columns >= timed_depth;
  const bool has_rival = kernel == MatmulKernel::automatic && is_large &&
                         backend::has_matrix_cores(device.properties(), product.input);
  return has_rival ? quickest_method(device, product.input, {blas, portable}) : blas;
}

/// On a small C the vendor divides each sum, and so is both quicker and more accurate than usual. The fused
/// kernels, with their shorter sums, match that from a smaller size than the form on BLAS does.
bool is_large_enough_for(SplitKernel kernel, Device device, const RawMatrix& c) {
  constexpr std::size_t gpu_fills_on_blas = 4;
  return c.rows * c.columns >=
         elements_to_fill_gpu(device) * (kernel == SplitKernel::blas ? gpu_fills_on_blas : 1);
}

SplitKernel choose_split_kernel(Device device, const Product& product, MatmulKernel kernel, Method plain) {
  if (!is_large_enough_for(SplitKernel::portable, device, product.c)) return SplitKernel::none;
  if (kernel != MatmulKernel::portable && backend::has_fused_split(device.properties()))
    return SplitKernel::backends_own;
  const bool has_cores = backend::has_matrix_cores(device.properties(), Scalar::float16);
  if (!plain.uses_blas) return has_cores ? SplitKernel::portable : SplitKernel::none;

  const bool has_blas = !blas_problem(device, Scalar::float16);
  SplitKernel chosen = has_blas ? SplitKernel::blas : SplitKernel::none;
  if (kernel == MatmulKernel::automatic) {
    std::vector<Method> candidates;
    if (has_blas) candidates.push_back({.uses_blas = true, .split = SplitKernel::blas});
    if (has_cores) candidates.push_back({.uses_blas = true, .split = SplitKernel::portable});
    candidates.push_back(plain);  // Where float32 has matrix cores of its own, it may be the quickest.
    chosen = quickest_method(device, Scalar::float32, candidates).split;
  }
  return is_large_enough_for(chosen, device, product.c) ? chosen : SplitKernel::none;
}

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

Method choose_method(Device device, const Product& product, MatmulKernel kernel, Precision precision) {
  Method method = choose_plain_method(device, product, kernel);
  if (precision == Precision::split) method.split = choose_split_kernel(device, product, kernel, method);
  return method;
}

}  // namespace polygpu::detail
