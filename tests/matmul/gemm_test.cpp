#include "matmul/timings.hpp"
#include "products.hpp"
#include "seam/blas.hpp"
#include "support.hpp"

namespace {

using pg::detail::SplitKernel;
using test::Matrix;

template <class Input, class Real>
Matrix<Real> on_device(const Matrix<Input>& a, const Matrix<Input>& b, Matrix<Real> c,
                       const pg::GemmOptions& options) {
  const pg::Stream stream(test::last_device());
  const auto left = test::upload(stream, a.values);
  const auto right = test::upload(stream, b.values);
  auto result = test::upload(stream, c.values);
  pg::gemm(stream, a.view_of(left), b.view_of(right), c.view_of(result), options);
  pg::copy(stream, result, c.values);
  return c;
}

// A BLAS that is installed but fails its trial is a failure, which the first test that uses this shows.
#define NEEDS_BLAS() \
  NEEDS_DEVICES(1);  \
  SKIP_UNLESS(pg::backend::has_blas(), "it needs the vendor's BLAS")

/// Offers a product to split precision however small it is, and says whether that served.
bool is_served(SplitKernel kernel, const Matrix<float>& a, const Matrix<float>& b, Matrix<float>& c,
               double alpha = 1, double beta = 0) {
  const pg::Stream stream(test::last_device());
  const auto left = test::upload(stream, a.values);
  const auto right = test::upload(stream, b.values);
  auto result = test::upload(stream, c.values);
  auto count = test::upload(stream, std::vector{0U});
  pg::detail::enqueue_product(
      stream, {pg::detail::product_of(a.view_of(left), b.view_of(right), c.view_of(result)), alpha, beta},
      {.uses_blas = true, .split = kernel}, count.data());
  pg::copy(stream, result, c.values);
  return test::download(stream, count)[0] == 1;
}

/// What gemm() offers a C of that size to. It is none if that is too small for the GPU.
SplitKernel split_kernel_for(pg::MatmulKernel kernel, std::size_t rows, std::size_t columns) {
  const pg::detail::Product product{pg::detail::Scalar::float32, {}, {}, {.rows = rows, .columns = columns}};
  return pg::detail::choose_method(test::last_device(), product, kernel, pg::Precision::split).split;
}

/// All that the device can run.
std::vector<SplitKernel> split_kernels() {
  const pg::DeviceProperties& device = test::last_device().properties();
  std::vector kernels{SplitKernel::blas};
  if (pg::backend::has_matrix_cores(device, pg::detail::Scalar::float16))
    kernels.push_back(SplitKernel::portable);
  if (pg::backend::has_fused_split(device)) kernels.push_back(SplitKernel::backends_own);
  return kernels;
}

struct ProductShape {
  std::size_t m, n, k;
};

/// On an H100, these lie just above the sizes from which the fused kernel and the form on BLAS are used. The
/// last is large enough for split precision on the GPU at hand.
std::vector<ProductShape> shapes_around_split_limits() {
  if (pg::backend_name() == "sim") return {{70, 45, 1100}};
  std::vector<ProductShape> shapes{
      {130, 257, 8192}, {1801, 1921, 1024}, {2176, 2048, 4099}, {3648, 3585, 4099}, {3648, 3585, 1024}};
  if (split_kernel_for(pg::MatmulKernel::vendor, shapes.back().m, shapes.back().n) == SplitKernel::none)
    shapes.push_back({7296, 7169, 1024});
  return shapes;
}

void scale_lines(pg::MatrixView<float> lines) {
  for (std::size_t line = 0; line < lines.rows(); ++line) {
    const auto scale = static_cast<float>(std::pow(10.0, static_cast<double>(line * 7 % 31) - 15));
    for (std::size_t k = 0; k < lines.columns(); ++k) lines(line, k) *= scale;
  }
}

}  // namespace

TEMPLATE_TEST_CASE("gemm is right for any shape, layout and leading dimension", "[matmul][device][cores]",
                   float, double, pg::Half, pg::BFloat16) {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  using Real = std::conditional_t<std::is_same_v<TestType, double>, double, float>;
  const pg::MatmulKernel kernel = GENERATE(pg::MatmulKernel::portable, pg::MatmulKernel::automatic);
  std::mt19937 random(1);
  for (unsigned trial = 0; trial < 24; ++trial) {
    // The first trials have whole, aligned tiles, in each of the eight layouts.
    const bool is_aligned = trial < 8;
    const auto size = [&](std::size_t aligned) {
      return is_aligned ? aligned : std::array<std::size_t, 6>{0, 1, 7, 33, 64, 131}.at(random() % 6);
    };
    const auto layout = [&](unsigned bit) {
      return (trial >> bit) % 2 == 0 ? pg::Layout::row_major : pg::Layout::column_major;
    };
    const std::size_t m = size(144), n = size(136), k = size(72), gap = is_aligned ? 8 : random() % 3;
    const double alpha = trial % 5 == 4 ? 0 : 1.5, beta = trial % 3 == 0 ? 0 : -0.5;
    const Matrix<TestType> a(m, k, 1, layout(0), gap), b(k, n, 2, layout(1), gap);
    Matrix<Real> c(m, n, 3, layout(2), gap);
    if (beta == 0 && m * n != 0) c.view()(0, 0) = NAN;
    CAPTURE(kernel, trial, m, n, k);
    CHECK(test::product_error(a, b, c, on_device(a, b, c, {alpha, beta, kernel}), alpha, beta).largest <
          8 * std::numeric_limits<Real>::epsilon());
  }
}

TEST_CASE("gemm refuses what it cannot do", "[matmul][device]") {
  NEEDS_DEVICES(1);
  const pg::Stream stream(test::first_device());
  pg::DeviceBuffer<double> one(stream, 16);
  pg::DeviceBuffer<double> other(stream, 16);
  std::vector<double> host(16);
  const pg::MatrixView a(one, 4, 4), c(other, 4, 4);
  CHECK_FAILS(invalid_argument, "A is 4 x 4 and B is 3 x 4", pg::gemm(stream, a, a.block(0, 0, 3, 4), c));
  CHECK_FAILS(invalid_argument, "the product is 4 x 4 but C is 4 x 2",
              pg::gemm(stream, a, a, c.block(0, 0, 4, 2)));
  CHECK_FAILS(invalid_argument, "C overlaps", pg::gemm(stream, a, c, c));
  CHECK_FAILS(invalid_argument, "'b' is in host memory", pg::gemm(stream, a, pg::MatrixView(host, 4, 4), c));
  CHECK_FAILS(invalid_argument, "float32 alone",
              pg::gemm(stream, a, a, c, {.precision = pg::Precision::split}));
}

TEST_CASE("the vendor's BLAS is chosen where it is installed", "[matmul][device]") {
  NEEDS_BLAS();
  NEEDS_KERNELS();
  // Otherwise the automatic choice would test the portable kernel a second time.
  using enum pg::detail::Scalar;
  for (const pg::detail::Scalar input : {float16, float32, float64}) {
    const std::optional<std::string>& problem = pg::detail::blas_problem(test::last_device(), input);
    INFO(problem.value_or(""));
    CHECK(pg::detail::choose_method(test::last_device(), {input, {}, {}, {}}, pg::MatmulKernel::automatic,
                                    pg::Precision::plain)
              .uses_blas);
  }
}

TEST_CASE("matmul passes split precision on to its tiles, and counts them", "[matmul]") {
  NEEDS_BLAS();
  NEEDS_KERNELS();
  const bool is_simulated = pg::backend_name() == "sim";
  const std::size_t side = is_simulated ? 48 : 8192, depth = is_simulated ? 1024 : 4096;
  const Matrix<float> a(side, depth, 1), b(depth, side, 2), before(side, side, 3);
  Matrix<float> c = before;
  const auto split_tiles = [&](pg::Precision precision) {
    return pg::matmul({test::last_device()}, a.view(), b.view(), c.view(),
                      {.kernel = pg::MatmulKernel::vendor, .precision = precision})
        .devices[0]
        .split_tile_products;
  };
  CHECK(split_tiles(pg::Precision::plain) == 0);
  c = before;
  CHECK(split_tiles(pg::Precision::split) > 0);
  CHECK(test::product_error(a, b, before, c, 1, 0, c.values.size() / 3000 | 1).largest < 5e-7);
}

TEST_CASE("split precision is as accurate as the vendor's float32", "[matmul][device]") {
  NEEDS_BLAS();
  NEEDS_KERNELS();
  const std::vector<ProductShape> shapes = shapes_around_split_limits();
  using enum pg::MatmulKernel;
  const pg::MatmulKernel kernel = GENERATE(automatic, vendor, portable);
  const auto& device = test::last_device().properties();
  // Unless it is told whose kernel to take, gemm() may find plain float32 the quickest.
  if (kernel == vendor ||
      (kernel == portable && pg::backend::has_matrix_cores(device, pg::detail::Scalar::float16)))
    REQUIRE(split_kernel_for(kernel, shapes.back().m, shapes.back().n) != SplitKernel::none);
  for (const ProductShape& shape : shapes) {
    const auto [m, n, k] = shape;
    for (const std::string_view inputs : {"signed", "positive", "scaled"}) {
      const double least = inputs == "positive" ? 0 : -1;
      const pg::Layout layout = inputs == "scaled" ? pg::Layout::column_major : pg::Layout::row_major;
      Matrix<float> a(m, k, 1, layout, 0, least), b(k, n, 2, layout, 0, least);
      if (inputs == "scaled") {
        scale_lines(a.view());
        scale_lines(b.view().transposed());
      }
      const Matrix<float> c(m, n, 3);
      const Matrix<float> plain = on_device(a, b, c, {.kernel = pg::MatmulKernel::vendor});
      const Matrix<float> split = on_device(a, b, c, {.kernel = kernel, .precision = pg::Precision::split});
      const auto error_of = [&](const Matrix<float>& result) {
        return test::product_error(a, b, c, result, 1, 0, c.values.size() / 3000 | 1);
      };
      const test::ProductError ours = error_of(split), theirs = error_of(plain);
      CAPTURE(kernel, shape.m, shape.n, shape.k, inputs);
      const SplitKernel chosen = split_kernel_for(kernel, m, n);
      if (chosen == SplitKernel::none && kernel == portable) continue;
      if (chosen != SplitKernel::none) {
        // The plain path would meet the bounds below, too. gemm() does not say which path it took, but its
        // result has the very bits of one that the device counted as split.
        Matrix<float> counted = c;
        CHECK(is_served(chosen, a, b, counted));
        CHECK(test::same(split.values, counted.values));
        CHECK(!test::same(split.values, plain.values));
      }
      CHECK(ours.largest <= 1.5 * theirs.largest);
      CHECK(ours.root_mean_square <= 1.5 * theirs.root_mean_square);
    }
  }
}

TEST_CASE("split precision takes alpha, beta and any layout of C", "[matmul][device][cores]") {
  NEEDS_BLAS();
  NEEDS_KERNELS();
  const Matrix<float> a(33, 1030, 1, pg::Layout::column_major, 3), b(1030, 130, 2, pg::Layout::row_major, 1),
      c(33, 130, 3, pg::Layout::column_major, 2);
  for (const SplitKernel kernel : split_kernels()) {
    Matrix<float> result = c;
    CAPTURE(kernel);
    CHECK(is_served(kernel, a, b, result, -2, 30));
    CHECK(test::product_error(a, b, c, result, -2, 30).largest < 3e-7);
  }
}

TEST_CASE("inputs that split precision cannot serve take the plain path", "[matmul][device]") {
  NEEDS_BLAS();
  NEEDS_KERNELS();
  Matrix<float> a(20, 1024, 1), b(1024, 20, 2), c(20, 20, 3);
  const Matrix<float> before = c;
  bool should_be_served = false;
  SECTION("not so, a stray tiny element or a row of zeros") {
    a.view()(1, 1) = 1e-20F;
    std::fill_n(a.values.begin(), 1024, 0.0F);
    should_be_served = true;
  }
  SECTION("a small depth") {
    a = Matrix<float>(20, 64, 1);
    b = Matrix<float>(64, 20, 2);
  }
  SECTION("an infinity") { a.view()(3, 5) = INFINITY; }
  SECTION("a NaN") { b.view()(1000, 19) = NAN; }
  SECTION("a huge element that meets only zeros") {
    a.view()(3, 5) = 1e12F;
    std::fill_n(&b.view()(5, 0), 20, 0.0F);
  }
  SECTION("a tiny element that is picked out") {
    a.view()(3, 5) = 1.2345678e-9F;
    std::ranges::fill(b.values, 0.0F);
    b.view()(5, 0) = 1;
  }
  for (const SplitKernel kernel : split_kernels()) {
    c = before;
    CAPTURE(kernel);
    CHECK(is_served(kernel, a, b, c) == should_be_served);
    CHECK(test::product_error(a, b, before, c).largest < 5e-7);
  }
}

TEST_CASE("a timing changes the choice of kernel only for a clear gain", "[matmul]") {
  using pg::detail::clearly_quickest, pg::detail::Seconds;
  CHECK(clearly_quickest(std::vector{Seconds(1), Seconds(0.95), Seconds(2)}) == 0);
  CHECK(clearly_quickest(std::vector{Seconds(1), Seconds(0.8), Seconds(0.75)}) == 1);
  CHECK(clearly_quickest(std::vector{Seconds(1), Seconds(0.8), Seconds(0.5)}) == 2);
}

TEST_CASE("every kernel can be timed", "[matmul]") {
  NEEDS_BLAS();
  NEEDS_KERNELS();
  using enum pg::detail::Scalar;
  for (const pg::detail::Scalar input : {float16, bfloat16, float32, float64}) {
    std::vector<pg::detail::Method> methods{{.uses_blas = true}, {}};
    if (input == float32) {
      for (const SplitKernel kernel : split_kernels())
        methods.push_back({.uses_blas = true, .split = kernel});
    }
    const auto times =
        pg::detail::time_methods(test::last_device(), input, methods, 16, input == float32 ? 1024 : 32);
    CHECK(times.size() == methods.size());
    CHECK(std::ranges::min(times).count() > 0);
  }
}
