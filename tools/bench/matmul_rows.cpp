// Matrix products.
#include <polygpu/polygpu.hpp>

#include <algorithm>
#include <cmath>

#include "common/sampled_error.hpp"
#include "measure.hpp"
#include "random_data.hpp"
#include "raw.hpp"
#include "raw_blas.hpp"

namespace bench {
namespace {

constexpr std::size_t large = 16384;
constexpr double tolerance = 1e-6;

enum class Host : std::uint8_t { pageable, pinned };

/// A product's matrices, both on the device and on the host.
class Matrices {
 public:
  Matrices(const Setting& setting, raw::Shape size, Host host)
      : stream(setting.group.primary()),
        shape(size),
        device_a(random_floats(stream, shape.rows * shape.depth, 1)),
        device_b(random_floats(stream, shape.depth * shape.columns, 2)),
        device_c(stream, shape.rows * shape.columns),
        a(host_copy(device_a, shape.rows, shape.depth, host)),
        b(host_copy(device_b, shape.depth, shape.columns, host)),
        c(host_copy(device_c, shape.rows, shape.columns, host)) {}

  void spoil() {
    pg::fill(stream, device_c, NAN);
    fetch_c();
  }
  [[nodiscard]] bool is_right_on_host() const { return sampled_error(a, b, c) < tolerance; }
  bool is_right_on_device() {
    fetch_c();
    return is_right_on_host();
  }

  void multiply_on_device(const raw::Blas& blas) {
    blas.multiply(shape, device_a.data(), device_b.data(), device_c.data());
    stream.synchronize();
  }

  Measurement compare(std::function<void()> ours, std::function<void()> baseline, bool ours_on_device,
                      bool baseline_on_device, int rounds) {
    const auto check = [this](bool on_device) {
      return [this, on_device] { return on_device ? is_right_on_device() : is_right_on_host(); };
    };
    return measure({std::move(ours), std::move(baseline), [this] { spoil(); }, check(ours_on_device),
                    check(baseline_on_device), rounds});
  }

 private:
  std::vector<std::vector<float>> pageable_;
  std::vector<pg::PinnedBuffer<float>> pinned_;

 public:
  pg::Stream stream;
  raw::Shape shape;
  pg::DeviceBuffer<float> device_a, device_b, device_c;
  pg::MatrixView<float> a, b, c;

 private:
  pg::MatrixView<float> host_copy(const pg::DeviceBuffer<float>& values, std::size_t rows,
                                  std::size_t columns, Host host) {
    if (host == Host::pageable) return {pageable_.emplace_back(to_host(values)), rows, columns};
    pg::copy(stream, values, pinned_.emplace_back(stream, values.size()));
    stream.synchronize();
    return {pinned_.back(), rows, columns};
  }

  void fetch_c() {
    pg::copy(stream, pg::MatrixView(device_c, shape.rows, shape.columns), c);
    stream.synchronize();
  }
};

raw::Shape cube(const Setting& setting, std::size_t size) {
  return {setting.length(size), setting.length(size), setting.length(size)};
}

auto host_to_host(Host host, std::optional<std::size_t> memory_limit = std::nullopt) {
  return [=](const Setting& setting) {
    Matrices m(setting, cube(setting, large), host);
    const raw::Blas blas(m.stream);
    const pg::DeviceGroup one{setting.group.primary()};
    pg::MatmulOptions options;
    if (memory_limit) options.memory_limit = setting.amount(*memory_limit);
    return m.compare([&] { pg::matmul(one, m.a, m.b, m.c, options); }, [&] { m.multiply_on_device(blas); },
                     false, true, 5);
  };
}

auto on_device(std::size_t size, pg::GemmOptions options) {
  return [=](const Setting& setting) {
    Matrices m(setting, cube(setting, size), Host::pinned);
    const raw::Blas blas(m.stream);
    const auto ours = [&, side = m.shape.rows] {
      pg::gemm(m.stream, pg::MatrixView(m.device_a, side, side), pg::MatrixView(m.device_b, side, side),
               pg::MatrixView(m.device_c, side, side), options);
      m.stream.synchronize();
    };
    return m.compare(ours, [&] { m.multiply_on_device(blas); }, true, true, 7);
  };
}

Measurement against_xt(const Setting& setting) {
  const raw::BlasXt xt(setting.group.primary());
  Matrices m(setting, cube(setting, large), Host::pinned);
  const pg::DeviceGroup one{setting.group.primary()};
  std::vector<Measurement> by_tile;
  for (const std::size_t tile : {large / 8, large / 4, large / 2}) {
    by_tile.push_back(
        m.compare([&] { pg::matmul(one, m.a, m.b, m.c, {.precision = pg::Precision::split}); },
                  [&] { xt.multiply(m.shape, m.a.data(), m.b.data(), m.c.data(), setting.length(tile)); },
                  false, false, 3));
  }
  return std::ranges::min(by_tile, {},
                          [](const Measurement& measured) { return measured.baseline.median_seconds; });
}

Row scaling(std::size_t devices, double target) {
  const auto run = [=](const Setting& setting) {
    Matrices m(setting, cube(setting, large), Host::pinned);
    const pg::DeviceGroup one{setting.group.primary()};
    const pg::DeviceGroup several = setting.first(devices);
    return m.compare([&] { pg::matmul(several, m.a, m.b, m.c); }, [&] { pg::matmul(one, m.a, m.b, m.c); },
                     false, false, 3);
  };
  return {"scaling_" + std::to_string(devices), target, run, devices};
}

/// Against copying and calling BLAS, with the baseline's device memory allocated beforehand.
Row small(const std::string& name, raw::Shape full) {
  const auto run = [=](const Setting& setting) {
    Matrices m(setting, {setting.length(full.rows), setting.length(full.columns), setting.length(full.depth)},
               Host::pageable);
    const raw::Blas blas(m.stream);
    const pg::NativeStream native = pg::native_handle(m.stream);
    const pg::DeviceGroup one{setting.group.primary()};
    const auto baseline = [&] {
      raw::copy(m.device_a.data(), m.a.data(), m.device_a.size(), raw::upload, native);
      raw::copy(m.device_b.data(), m.b.data(), m.device_b.size(), raw::upload, native);
      blas.multiply(m.shape, m.device_a.data(), m.device_b.data(), m.device_c.data());
      raw::copy(m.c.data(), m.device_c.data(), m.device_c.size(), raw::download, native);
      raw::synchronize(native);
    };
    return m.compare([&] { pg::matmul(one, m.a, m.b, m.c); }, baseline, false, false,
                     full.rows + full.depth <= 2048 ? 301 : 21);
  };
  return {"matmul_" + name, 0.91, run};
}

}  // namespace

std::vector<Row> matmul_rows() {
  std::vector<Row> rows{
      {"matmul_pinned", 0.92, host_to_host(Host::pinned)},
      {"matmul_pageable", 0.87, host_to_host(Host::pageable)},
      {"matmul_out_of_core", 0.85, host_to_host(Host::pinned, std::size_t{1} << 30)},
      {"matmul_portable", 0.80, on_device(large / 2, {.kernel = pg::MatmulKernel::portable})},
      {"matmul_split", 3, on_device(large, {.precision = pg::Precision::split})},
      {"matmul_vs_xt", 2.2, against_xt},
      scaling(2, 1.95),
      scaling(4, 3.8),
      scaling(8, 7.3),
  };
  for (const std::size_t size : {64, 128, 160, 256, 512, 1024, 2048, 4096})
    rows.push_back(small(std::to_string(size), {size, size, size}));
  rows.push_back(small("100000x64x64", {100000, 64, 64}));
  rows.push_back(small("64x64x100000", {64, 64, 100000}));
  return rows;
}

}  // namespace bench
