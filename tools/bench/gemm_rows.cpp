// Matrix products that stay on one device.
#include <polygpu/polygpu.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "common/sampled_error.hpp"
#include "random_data.hpp"
#include "raw_blas.hpp"
#include "raw_blas_lt.hpp"
#include "row.hpp"

namespace bench {
namespace {

/// Long enough for a GPU to settle at the clock that its power limit allows.
constexpr std::chrono::seconds sustained{3};

/// Square matrices one after another, on the device and on the host.
template <class T>
struct Squares {
  Squares(const pg::Stream& stream, std::size_t count, std::size_t its_side, std::uint64_t seed)
      : side(its_side), device(stream, count * side * side) {
    const std::vector<float> floats = to_host(random_floats(stream, device.size(), seed));
    host = std::vector<T>(floats.begin(), floats.end());
    pg::copy(stream, host, device);
  }

  [[nodiscard]] pg::MatrixBatch<T> on_device() { return {device, device.size() / side / side, side, side}; }
  [[nodiscard]] pg::MatrixBatch<T> on_host() { return {host, host.size() / side / side, side, side}; }

  /// As a product's C, which is right if it has no NaN left and `is_near` says so of the host's copy.
  Output as_output(std::function<bool()> is_near) {
    const auto spoil_all = [this] {
      pg::fill(device.stream(), device, T(NAN));
      device.stream().synchronize();
    };
    const auto is_right = [this, is_near = std::move(is_near)] {
      pg::copy(device.stream(), device, host);
      return std::ranges::none_of(host, [](T value) { return std::isnan(static_cast<float>(value)); }) &&
             is_near();
    };
    return {spoil_all, is_right};
  }

  std::size_t side;
  pg::DeviceBuffer<T> device;
  std::vector<T> host;
};

template <class Input, class Real>
auto against_blas(std::size_t size, pg::GemmOptions options,
                  std::chrono::duration<double> back_to_back = {}) {
  return [=](const Setting& setting) {
    const pg::Stream stream(setting.group.primary());
    const raw::Blas blas(stream);
    const std::size_t side = setting.length(size);
    Squares<Input> a(stream, 1, side, 1);
    Squares<Input> b(stream, 1, side, 2);
    Squares<Real> c(stream, 1, side, 3);
    const Output output = c.as_output([&] {
      const double tolerance = std::is_same_v<Real, double> ? 1e-14 : 1e-6;
      return sampled_error(a.on_host()[0], b.on_host()[0], c.on_host()[0]) < tolerance;
    });
    const auto ours = [&] {
      pg::gemm(stream, a.on_device()[0], b.on_device()[0], c.on_device()[0], options);
      stream.synchronize();
    };
    const auto theirs = [&] {
      blas.multiply({side, side, side}, a.device.data(), b.device.data(), c.device.data());
      stream.synchronize();
    };
    return measure({ours, output}, {theirs, output},
                   {.rounds = 7, .back_to_back = back_to_back / setting.shrink});
  };
}

/// Whether the diagonal of each C is that of A B + bias, within the rounding to bfloat16.
bool has_biased_diagonals(const pg::MatrixBatch<pg::BFloat16>& a, const pg::MatrixBatch<pg::BFloat16>& b,
                          const pg::MatrixBatch<pg::BFloat16>& c, const std::vector<pg::BFloat16>& bias) {
  constexpr std::size_t sample_step = 61;
  for (std::size_t batch = 0; batch < c.size(); ++batch) {
    const auto [left, right, result] = std::array{a[batch], b[batch], c[batch]};
    for (std::size_t i = 0; i < result.rows(); i += sample_step) {
      double exact = static_cast<float>(bias[i]);
      for (std::size_t k = 0; k < left.columns(); ++k)
        exact += static_cast<float>(left(i, k)) * static_cast<float>(right(k, i));
      if (std::abs(static_cast<float>(result(i, i)) - exact) > std::abs(exact) / 128 + 1e-3) return false;
    }
  }
  return true;
}

Measurement batches_with_bias(const Setting& setting) {
  constexpr std::size_t batches = 32;
  const pg::Stream stream(setting.group.primary());
  const std::size_t side = setting.length(2048);
  Squares<pg::BFloat16> a(stream, batches, side, 1);
  Squares<pg::BFloat16> b(stream, batches, side, 2);
  Squares<pg::BFloat16> c(stream, batches, side, 3);
  Squares<pg::BFloat16> biases(stream, 1, side, 4);
  const auto bias = biases.device.subspan(0, side);
  const Output output =
      c.as_output([&] { return has_biased_diagonals(a.on_host(), b.on_host(), c.on_host(), biases.host); });

  const raw::BiasedBatches by_hand(stream, batches, side, bias.data());
  std::vector<Variant> variants;
  for (std::size_t algorithm = 0; algorithm < by_hand.algorithms(); ++algorithm) {
    variants.push_back({"algorithm_" + std::to_string(algorithm), [&, algorithm] {
                          by_hand.multiply(algorithm, a.device.data(), b.device.data(), c.device.data());
                          stream.synchronize();
                        }});
  }
  const auto ours = [&] {
    pg::gemm(stream, a.on_device(), b.on_device(), c.on_device(), {.bias = bias, .tunes = true});
    stream.synchronize();
  };
  // So many that the GPU is at its power limit for nearly all of the trials. It would favour the first.
  return measure_against_fastest({ours, output}, variants, output, {.rounds = setting.rounds(1500)});
}

}  // namespace

std::vector<Row> gemm_rows() {
  constexpr pg::MatmulKernel portable = pg::MatmulKernel::portable;
  constexpr pg::Precision split = pg::Precision::split;
  return {
      {"matmul_portable", 0.80, against_blas<float, float>(8192, {.kernel = portable})},
      {"matmul_portable_half", 0.55, against_blas<pg::Half, float>(8192, {.kernel = portable})},
      {"matmul_portable_double", 0.7, against_blas<double, double>(8192, {.kernel = portable})},
      {"matmul_split", 3.5, against_blas<float, float>(16384, {.precision = split}, sustained)},
      {"matmul_split_portable", 2,
       against_blas<float, float>(8192, {.kernel = portable, .precision = split}, sustained)},
      {"gemm_batched", 0.97, batches_with_bias},
  };
}

}  // namespace bench
