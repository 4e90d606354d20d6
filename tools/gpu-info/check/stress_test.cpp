// The matrices hold small whole numbers, so every sum is exact, in whatever order a kernel adds. One wrong
// bit is therefore a fault, and never rounding.
#include <polygpu/copy.hpp>
#include <polygpu/gemm.hpp>
#include <polygpu/version.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "gpu-info/check/long_test.hpp"
#include "gpu-info/check/speed_probe.hpp"

namespace {

namespace pg = polygpu;
using Clock = std::chrono::steady_clock;

/// C has `side` rows and columns, and each of its elements is a sum of `depth` terms.
struct ProductShape {
  std::size_t side, depth;
  /// float16 is for the matrix cores, and float32 for the plain units. On a large GPU both take about as
  /// long.
  int float16_products_per_float32;
};

// 8192 terms of at most 31 * 31 stay below 2^24.
constexpr ProductShape shape_on_gpu{.side = 4096, .depth = 8192, .float16_products_per_float32 = 16};
constexpr ProductShape simulated_shape{.side = 32, .depth = 32, .float16_products_per_float32 = 1};
constexpr int largest_element = 31;

std::vector<float> random_whole_numbers(std::size_t count, std::minstd_rand& random) {
  std::vector<float> numbers(count);
  for (float& number : numbers)
    number = static_cast<float>(static_cast<int>(random() % (2 * largest_element + 1)) - largest_element);
  return numbers;
}

/// For a matrix that is stored row by row. It is exact for all that is multiplied here.
std::vector<double> times_vector(const std::vector<float>& matrix, const std::vector<double>& vector) {
  std::vector<double> result;
  for (auto row = matrix.begin(); row != matrix.end(); row += std::ssize(vector))
    result.push_back(std::inner_product(vector.begin(), vector.end(), row, 0.0));
  return result;
}

/// The same on every device, and made once.
struct Factors {
  explicit Factors(ProductShape its_shape) : shape(its_shape) {
    std::minstd_rand random;
    a = random_whole_numbers(shape.side * shape.depth, random);
    b = random_whole_numbers(shape.depth * shape.side, random);
    constexpr unsigned largest_weight = 1024;
    while (weights.size() < shape.side) weights.push_back(static_cast<double>(1 + random() % largest_weight));
    weighted_rows = times_vector(a, times_vector(b, weights));
    narrow_a = std::vector<pg::Half>(a.begin(), a.end());
    narrow_b = std::vector<pg::Half>(b.begin(), b.end());
  }

  /// Freivalds's test: C w must equal A (B w), which takes the host no product of matrices.
  [[nodiscard]] bool have_product(const std::vector<float>& c) const {
    return std::ranges::all_of(c, [](float element) { return element == std::trunc(element); }) &&
           times_vector(c, weights) == weighted_rows;
  }

  ProductShape shape;
  std::vector<float> a, b;
  std::vector<pg::Half> narrow_a, narrow_b;
  std::vector<double> weights, weighted_rows;
};

template <class T>
pg::DeviceBuffer<T> uploaded(const pg::Stream& stream, const std::vector<T>& values) {
  pg::DeviceBuffer<T> buffer(stream, values.size());
  pg::copy(stream, values, buffer);
  return buffer;
}

/// Owns the matrices on one device. The host verifies the first product, and the device holds all others to
/// it.
class Products {
 public:
  Products(pg::Device device, const Factors& factors)
      : shape_(factors.shape),
        stream_(device),
        a_(uploaded(stream_, factors.a)),
        b_(uploaded(stream_, factors.b)),
        narrow_a_(uploaded(stream_, factors.narrow_a)),
        narrow_b_(uploaded(stream_, factors.narrow_b)),
        expected_(stream_, shape_.side * shape_.side),
        c_(stream_, expected_.size()),
        tally_(stream_) {
    multiply(a_, b_, expected_);
    std::vector<float> product(expected_.size());
    pg::copy(stream_, expected_, product);
    if (!factors.have_product(product))
      throw TestFailure(Cause::wrong_arithmetic, "its first matrix product was wrong");
  }

  /// Returns how many products it has verified.
  int run_round(std::uint64_t verified_before) {
    for (int product = 0; product < shape_.float16_products_per_float32; ++product)
      multiply_and_compare(narrow_a_, narrow_b_);
    multiply_and_compare(a_, b_);
    if (const auto wrong = tally_.take().words; wrong != 0) {
      throw TestFailure(Cause::wrong_arithmetic, "after " + std::to_string(verified_before) +
                                                     " right matrix products, " + std::to_string(wrong) +
                                                     " element(s) of the next few were wrong");
    }
    return shape_.float16_products_per_float32 + 1;
  }

 private:
  template <class T>
  void multiply(const pg::DeviceBuffer<T>& a, const pg::DeviceBuffer<T>& b,
                pg::DeviceBuffer<float>& c) const {
    const auto [side, depth, repeats] = shape_;
    pg::gemm(stream_, pg::MatrixView(a, side, depth), pg::MatrixView(b, depth, side),
             pg::MatrixView(c, side, side));
  }

  /// C is cleared first, or the last product would pass for one that was never written.
  template <class T>
  void multiply_and_compare(const pg::DeviceBuffer<T>& a, const pg::DeviceBuffer<T>& b) {
    pg::fill(stream_, c_, 0);
    multiply(a, b, c_);
    pg::detail::compare_floats(stream_, c_.data(), expected_.data(), c_.size(), tally_.on_device());
  }

  ProductShape shape_;
  pg::Stream stream_;
  pg::DeviceBuffer<float> a_, b_;
  pg::DeviceBuffer<pg::Half> narrow_a_, narrow_b_;
  pg::DeviceBuffer<float> expected_, c_;
  Tally tally_;
};

void stress(pg::Device device, const Factors& factors, std::chrono::duration<double> duration,
            TestProgress& progress) {
  Products products(device, factors);
  // This round loads the kernels, and is not timed.
  const auto untimed = static_cast<std::uint64_t>(products.run_round(0));
  progress.amount = untimed;
  progress.is_under_load = true;
  const auto [side, depth, repeats] = factors.shape;
  const auto operations_per_product = static_cast<double>(2 * side * side * depth);
  const auto start = Clock::now();
  while (progress.fraction < 1 && !was_interrupted()) {
    progress.amount += static_cast<std::uint64_t>(products.run_round(progress.amount));
    const std::chrono::duration<double> elapsed = Clock::now() - start;
    progress.operations_per_second =
        static_cast<double>(progress.amount - untimed) * operations_per_product / elapsed.count();
    progress.fraction = elapsed / duration;
  }
  progress.is_under_load = false;
}

}  // namespace

LongTest stress_test(std::chrono::nanoseconds duration) {
  const auto factors =
      std::make_shared<const Factors>(pg::backend_name() == "sim" ? simulated_shape : shape_on_gpu);
  return [factors, duration](pg::Device device, TestProgress& progress) {
    stress(device, *factors, duration, progress);
  };
}
