// Matrix products. Small whole numbers make every one of them exact.
#include <set>

#include "release.hpp"

namespace release {
namespace {

using Floats = std::vector<float>;

/// The square of {{1, 2}, {3, 4}}, over a C of ones.
template <class Input, class Output, class... Options>
std::vector<Output> square_by_gemm(const pg::Stream& stream, const Options&... options) {
  const auto a = upload(stream, std::vector{Input(1.0F), Input(2.0F), Input(3.0F), Input(4.0F)});
  auto c = upload(stream, std::vector<Output>(4, 1));
  pg::gemm(stream, pg::MatrixView(a, 2, 2), pg::MatrixView(a, 2, 2), pg::MatrixView(c, 2, 2), options...);
  return download(c);
}

void use_gemm(const pg::Stream& stream) {
  const Floats square{7, 10, 15, 22};
  EXPECT(square_by_gemm<float, float>(stream) == square);
  EXPECT(square_by_gemm<pg::Half, float>(stream) == square);
  EXPECT(square_by_gemm<pg::BFloat16, float>(stream) == square);
  EXPECT(square_by_gemm<double, double>(stream) == std::vector<double>{7, 10, 15, 22});

  const pg::GemmOptions defaults;
  EXPECT(defaults.alpha == 1 && defaults.beta == 0);
  EXPECT(defaults.kernel == pg::MatmulKernel::automatic && defaults.precision == pg::Precision::plain);
  const pg::GemmOptions all{2, 3, pg::MatmulKernel::portable, pg::Precision::split};
  EXPECT(square_by_gemm<float, float>(stream, all) == Floats{17, 23, 33, 47});
  const auto refusal = error_kind_of([&] {
    EXPECT(square_by_gemm<float, float>(stream, pg::GemmOptions{.kernel = pg::MatmulKernel::vendor}) ==
           square);
  });
  EXPECT(!refusal || refusal == pg::ErrorKind::unsupported);
}

void use_matmul_on_host(const pg::DeviceGroup& group) {
  const pg::MatmulOptions defaults;
  EXPECT(defaults.alpha == 1 && defaults.beta == 0 && !defaults.memory_limit && !defaults.progress);
  EXPECT(defaults.kernel == pg::MatmulKernel::automatic && defaults.precision == pg::Precision::plain);
  EXPECT(defaults.distribution.split(4, 2) == pg::Distribution::block().split(4, 2));

  const Floats values{1, 2, 3, 4};
  Floats c(4);
  const pg::MatrixView a(values, 2, 2);
  const pg::MatmulReport plain = pg::matmul(group, a, a.transposed(), pg::MatrixView(c, 2, 2));
  EXPECT(c == Floats{5, 11, 11, 25});
  EXPECT(std::set<std::string>{"cuBLAS", "hipBLAS", "OpenBLAS", "portable"}.contains(
      plain.devices.at(0).kernel));

  constexpr std::size_t limit = std::size_t{1} << 20;
  double done = 0;
  const pg::MatmulOptions all{2,
                              -1,
                              pg::MatmulKernel::portable,
                              pg::Precision::plain,
                              pg::Distribution::cyclic(),
                              limit,
                              [&](double fraction) { done = fraction; }};
  const pg::MatmulReport report = pg::matmul(group, a, a, pg::MatrixView(c, 2, 2), all);
  EXPECT(c == Floats{9, 9, 19, 19} && done == 1 && report.devices.size() == group.size());
  for (const pg::MatmulReport::DeviceWork& work : report.devices) {
    EXPECT(work.rows == 2 / group.size() && work.kernel == "portable");
    EXPECT(work.memory_bytes > 0 && work.memory_bytes <= limit);
    EXPECT(work.uploaded_bytes + work.bytes_from_peers >= sizeof(float) * values.size());
    EXPECT(work.tile_products > 0 && work.split_tile_products == 0);
  }
}

void use_matmul_on_arrays(const pg::DeviceGroup& group) {
  const Floats values{1, 2, 3, 4};
  const pg::DistributedArray<float> a(group, pg::MatrixView(values, 2, 2));
  pg::DistributedArray<float> c(group, a.shape());
  pg::matmul(a, a, c);
  EXPECT(gathered(c) == Floats{7, 10, 15, 22});
  pg::matmul(a, a, c, {.alpha = 3, .beta = -1});
  EXPECT(gathered(c) == Floats{14, 20, 30, 44});
}

}  // namespace

void use_products(const pg::DeviceGroup& group) {
  use_gemm(pg::Stream(last_of(group)));
  use_matmul_on_host(group);
  use_matmul_on_arrays(group);
}

}  // namespace release
