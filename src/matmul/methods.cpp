// Chooses the kernels for a product. How ours compare with the vendor's differs from one GPU to the next, and
// has been measured on few, so for large products each GPU is timed once.
#include <algorithm>
#include <cmath>

#include "matmul/ranges.hpp"
#include "matmul/timings.hpp"
#include "matmul/trials.hpp"
#include "seam/blas.hpp"
#include "support/log.hpp"

namespace polygpu::detail {
namespace {

constexpr std::size_t timed_depth = 2048;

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

Method choose_method(Device device, const Product& product, MatmulKernel kernel, Precision precision) {
  Method method = choose_plain_method(device, product, kernel);
  if (precision == Precision::split) method.split = choose_split_kernel(device, product, kernel, method);
  return method;
}

}  // namespace polygpu::detail
