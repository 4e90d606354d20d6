// What machine learning needs of gemm: 16-bit results, batches, a bias and an activation.
#include "matmul/device_product.hpp"
#include "products.hpp"
#include "seam/blas.hpp"
#include "support.hpp"

namespace {

/// Matrices on the host, one after another, with gaps.
template <class T>
struct HostBatch {
  HostBatch(std::size_t matrices, std::size_t height, std::size_t width, unsigned seed, pg::Layout order,
            std::size_t gap)
      : count(matrices),
        first(height, width, seed, order, gap),
        stride(first.values.size() + 2 * gap),
        values(test::Matrix<T>(count, stride, seed).values) {}

  template <class Storage>
  [[nodiscard]] auto view_of(Storage&& storage) const {
    return pg::MatrixBatch(storage, count, first.rows, first.columns, first.layout, first.leading_dimension,
                           stride);
  }

  std::size_t count;
  test::Matrix<T> first;  ///< For its shape alone.
  std::size_t stride;
  std::vector<T> values;
};

template <class T>
double as_number(T value) {
  return static_cast<pg::detail::SumOf<T>>(value);
}

double activated(pg::Activation activation, double x) {
  if (activation == pg::Activation::relu) return std::max(x, 0.0);
  if (activation == pg::Activation::none) return x;
  return x * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x))) / 2;
}

template <class T>
constexpr double rounding_of = std::is_same_v<T, pg::Half> ? 0x1p-11 : 0;
template <>
constexpr double rounding_of<pg::BFloat16> = 0x1p-8;

/// One seeded call of gemm(), and how many elements it gets wrong. Those in C's gaps must stay as they are.
template <class Input, class Output>
std::size_t count_wrong_elements(unsigned trial, pg::MatmulKernel kernel) {
  std::mt19937 random(trial);
  // Every other trial is aligned as the vendors' fused kernels want it.
  const bool is_aligned = trial % 2 == 0;
  const auto size = [&] {
    return is_aligned ? 8 * (1 + random() % 3) : std::array{0U, 1U, 7U, 18U, 19U}.at(random() % 5);
  };
  const auto layout = [&] { return random() % 3 == 0 ? pg::Layout::column_major : pg::Layout::row_major; };
  const std::size_t count = 1 + trial % 3, m = size(), n = size(), k = size(),
                    gap = is_aligned ? 8 : random() % 3;
  const bool shares_b = random() % 2 == 0, has_bias = trial % 5 != 0;
  const HostBatch<Input> a(count, m, k, 1, layout(), gap), b(count, k, n, 2, layout(), gap);
  const HostBatch<Output> c(count, m, n, 3, layout(), gap);
  const test::Matrix<Output> bias(1, n, 4);

  const pg::Stream stream(test::last_device());
  const auto left = test::upload(stream, a.values), right = test::upload(stream, b.values);
  const auto device_bias = test::upload(stream, bias.values);
  auto result = test::upload(stream, c.values);
  pg::GemmOptions options{.alpha = trial % 7 == 6 ? 0 : 1.5,
                          .beta = random() % 2 == 0 ? 0 : -0.5,
                          .kernel = kernel,
                          .activation = static_cast<pg::Activation>(trial / 2 % 3),
                          .tunes = trial % 4 == 0};
  if (has_bias) options.bias = device_bias;
  if (shares_b) {
    pg::gemm(stream, a.view_of(left), b.view_of(right)[0], c.view_of(result), options);
  } else {
    pg::gemm(stream, a.view_of(left), b.view_of(right), c.view_of(result), options);
  }
  const std::vector<Output> found = test::download(stream, result);

  std::vector<double> expected(found.size());
  std::ranges::transform(c.values, expected.begin(), as_number<Output>);
  std::vector<double> tolerances(found.size());
  for (std::size_t batch = 0; batch < count; ++batch) {
    const auto one_a = a.view_of(a.values)[batch], one_b = b.view_of(b.values)[shares_b ? 0 : batch];
    const auto one_c = c.view_of(expected)[batch], tolerance = c.view_of(tolerances)[batch];
    for (std::size_t i = 0; i < m * n; ++i) {
      double sum = options.beta * one_c(i / n, i % n) + (has_bias ? as_number(bias.values[i % n]) : 0);
      for (std::size_t along = 0; along < k; ++along)
        sum += options.alpha * as_number(one_a(i / n, along)) * as_number(one_b(along, i % n));
      one_c(i / n, i % n) = activated(options.activation, sum);
      // cuBLASLt's tanh is a quick one.
      const double of_gelu = options.activation == pg::Activation::gelu ? 2e-5 : 0;
      tolerance(i / n, i % n) = std::abs(one_c(i / n, i % n)) * rounding_of<Output> +
                                (std::is_same_v<Output, double> ? 1e-13 : 1e-5 + of_gelu);
    }
  }
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < found.size(); ++i)
    wrong += std::abs(as_number(found[i]) - expected[i]) <= tolerances[i] ? 0 : 1;
  return wrong;
}

template <class Input, class Output>
struct GemmTypes {
  static constexpr auto count_wrong = count_wrong_elements<Input, Output>;
};

using HalfToHalf = GemmTypes<pg::Half, pg::Half>;
using BFloat16ToBFloat16 = GemmTypes<pg::BFloat16, pg::BFloat16>;
using BFloat16ToFloat = GemmTypes<pg::BFloat16, float>;
using FloatToFloat = GemmTypes<float, float>;
using DoubleToDouble = GemmTypes<double, double>;

}  // namespace

TEMPLATE_TEST_CASE("gemm is right for batches, a bias and an activation", "[matmul][device][cores]",
                   HalfToHalf, BFloat16ToBFloat16, BFloat16ToFloat, FloatToFloat, DoubleToDouble) {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const pg::MatmulKernel kernel = GENERATE(pg::MatmulKernel::portable, pg::MatmulKernel::automatic);
  const unsigned trials = pg::backend_name() == "sim" ? 14 : 200;
  for (unsigned trial = 0; trial < trials; ++trial) {
    CAPTURE(kernel, trial);
    CHECK(TestType::count_wrong(trial, kernel) == 0);
  }
}

TEST_CASE("a batch may be the heads of one matrix, or longer than a grid", "[matmul][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const pg::Stream stream(test::last_device());
  // Two heads of 2 x 2, side by side in each matrix. Each is multiplied by its transpose.
  const auto x = test::upload(stream, std::vector<float>{1, 2, 5, 6, 3, 4, 7, 8});
  pg::DeviceBuffer<float> y(stream, 8);
  const pg::MatrixBatch heads(x, 2, 2, 2, pg::Layout::row_major, 4, 2);
  pg::gemm(stream, heads, heads.transposed(), pg::MatrixBatch(y, 2, 2, 2, pg::Layout::row_major, 4, 2));
  CHECK(test::download(stream, y) == std::vector<float>{5, 11, 61, 83, 11, 25, 83, 113});

  // The portable kernel would take a block for each, which is too slow for a simulator.
  const bool is_simulated = pg::backend_name() == "sim";
  SKIP_UNLESS(!is_simulated || pg::backend::has_blas(), "it needs the vendor's BLAS");
  const std::vector<int> numbers = test::small_ints(70000, 1);
  std::vector<float> squares(numbers.begin(), numbers.end());
  const auto many = test::upload(stream, squares);
  pg::DeviceBuffer<float> products(stream, many.size());
  pg::gemm(stream, pg::MatrixBatch(many, 70000, 1, 1), pg::MatrixBatch(many, 70000, 1, 1),
           pg::MatrixBatch(products, 70000, 1, 1),
           {.kernel = is_simulated ? pg::MatmulKernel::vendor : pg::MatmulKernel::portable});
  for (float& value : squares) value *= value;
  CHECK(test::same(test::download(stream, products), squares));
}

TEST_CASE("split precision takes batches, a bias and an activation", "[matmul][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const std::size_t side = pg::backend_name() == "sim" ? 8 : 4096, depth = 1024;
  const pg::Stream stream(test::last_device());
  const auto a = test::upload(stream, test::Matrix<float>(2 * side, depth, 1).values);
  const auto b = test::upload(stream, test::Matrix<float>(depth, side, 2).values);
  const auto bias = test::upload(stream, test::Matrix<float>(1, side, 3).values);
  const auto product_in = [&](pg::Precision precision) {
    pg::DeviceBuffer<float> c(stream, 2 * side * side);
    pg::gemm(stream, pg::MatrixBatch(a, 2, side, depth), pg::MatrixView(b, depth, side),
             pg::MatrixBatch(c, 2, side, side),
             {.precision = precision, .bias = bias, .activation = pg::Activation::relu});
    return test::download(stream, c);
  };
  CHECK(std::ranges::equal(product_in(pg::Precision::split), product_in(pg::Precision::plain),
                           [](float one, float other) { return std::abs(one - other) < 2e-4; }));
}

TEST_CASE("gemm's first call may be one that is recorded", "[matmul][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const bool uses_recording = GENERATE(true, false);
  const pg::Stream stream(test::last_device());
  // The two use different types, so that each meets the library's trials.
  const auto replay_twice = [&]<class T>(T one) {
    const auto ones = test::upload(stream, std::vector(512, one));
    auto sums = test::upload(stream, std::vector(512, one));
    const auto step = [&] {
      pg::gemm(stream, pg::MatrixBatch(ones, 2, 16, 16), pg::MatrixView(ones, 16, 16),
               pg::MatrixBatch(sums, 2, 16, 16),
               {.beta = 1, .bias = ones.subspan(0, 16), .activation = pg::Activation::relu, .tunes = true});
    };
    if (uses_recording) {
      pg::Recording(std::vector{stream}, step).replay(2);
    } else {
      const pg::Graph graph = pg::Graph::capture(stream, step);
      graph.launch(stream);
      graph.launch(stream);
    }
    return std::ranges::count(test::download(stream, sums), 35.0, as_number<T>);
  };
  CHECK((uses_recording ? replay_twice(pg::Half(1)) : replay_twice(pg::BFloat16(1))) == 512);
}

TEST_CASE("so may the first that is large enough to time the kernels", "[matmul]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const std::size_t side = pg::backend_name() == "sim" ? 16 : 6144;
  const pg::Stream stream(test::last_device());
  const auto ones = test::upload(stream, std::vector(side * side, pg::Half(1)));
  pg::DeviceBuffer<float> sums(stream, side * side);
  const pg::MatrixView operand(ones, side, side);
  pg::Graph::capture(stream, [&] {
    pg::gemm(stream, operand, operand, pg::MatrixView(sums, side, side));
  }).launch(stream);
  CHECK(test::same(test::download(stream, sums), std::vector(side * side, static_cast<float>(side))));
}

TEST_CASE("the vendor's library applies the epilogue where it has the Lt form", "[matmul]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  using enum pg::detail::Scalar;
  for (const pg::detail::Scalar input : {float16, bfloat16, float32})
    CHECK(pg::detail::has_blas_epilogues(test::last_device(), input) == pg::backend::has_blas_lt());
}

TEST_CASE("a tuned product may be followed by one of its shape that is not aligned", "[matmul]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  constexpr std::size_t side = 128;
  const pg::Stream stream(test::last_device());
  const auto ones = test::upload(stream, std::vector(side * side + 1, pg::Half(1)));
  auto c = test::upload(stream, std::vector(side * side, pg::Half(0)));
  for (const std::size_t offset : {0, 1, 0}) {
    const pg::MatrixView operand(ones.subspan(offset, side * side), side, side);
    pg::gemm(stream, operand, operand, pg::MatrixView(c, side, side),
             {.beta = 1, .bias = ones.subspan(0, side), .tunes = true});
  }
  CHECK(std::ranges::count(test::download(stream, c), 3 * (side + 1.0), as_number<pg::Half>) == side * side);
}

TEST_CASE("gemm refuses batches and biases that do not fit", "[matmul][device]") {
  NEEDS_DEVICES(1);
  const pg::Stream stream(test::first_device());
  pg::DeviceBuffer<float> one(stream, 32), other(stream, 32);
  const pg::DeviceBuffer<pg::Half> halves(stream, 4);
  const pg::MatrixBatch a(one, 2, 4, 4), c(other, 2, 4, 4);
  constexpr auto by_rows = pg::Layout::row_major;
  CHECK_FAILS(invalid_argument, "3 matrices of 4 x 4 with a stride of 16 do not fit into 32",
              pg::MatrixBatch(one, 3, 4, 4));
  CHECK_FAILS(invalid_argument, "do not fit", pg::MatrixBatch(one, 3, 4, 4, by_rows, 4, SIZE_MAX / 2 + 1));
  CHECK_FAILS(invalid_argument, "no matrix 2 in a batch of 2", a[2]);
  CHECK_FAILS(invalid_argument, "have 1, 2 and 2 matrices",
              pg::gemm(stream, pg::MatrixBatch(one, 1, 4, 4), a, c));
  for (const std::size_t stride : {0, 2, 15}) {
    CHECK_FAILS(invalid_argument, "neither follow one another nor lie side by side",
                pg::gemm(stream, a, a, pg::MatrixBatch(other, 2, 4, 4, by_rows, 4, stride)));
  }
  CHECK_FAILS(invalid_argument, "C overlaps A or B", pg::gemm(stream, a, c[1], c));
  CHECK_FAILS(invalid_argument, "the bias has 32 elements, but C has 4 columns",
              pg::gemm(stream, a, a, c, {.bias = one}));
  CHECK_FAILS(invalid_argument, "must have C's element type", pg::gemm(stream, a, a, c, {.bias = halves}));
  CHECK_FAILS(invalid_argument, "C overlaps the bias",
              pg::gemm(stream, a, a, c, {.bias = other.subspan(28, 4)}));
  CHECK_NOTHROW(pg::gemm(stream, a[0], a[0], pg::MatrixBatch(other.subspan(0, 0), 0, 4, 4),
                         {.kernel = pg::MatmulKernel::portable}));
}
