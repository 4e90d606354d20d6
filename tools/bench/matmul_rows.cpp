// Matrix products from host memory to host memory.
#include <polygpu/polygpu.hpp>

#include <algorithm>

#include "common/sampled_error.hpp"
#include "random_data.hpp"
#include "raw.hpp"
#include "raw_blas.hpp"
#include "row.hpp"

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

  /// C, for a side that leaves it on the device.
  Output c_on_device() {
    return {[this] { spoil(device_c); },
            [this] {
              fetch_c();
              return is_right();
            }};
  }

  Output c_on_host() {
    return {[this] {
              spoil(device_c);
              fetch_c();
            },
            [this] { return is_right(); }};
  }

  void multiply_on_device(const raw::Blas& blas) {
    blas.multiply(shape, device_a.data(), device_b.data(), device_c.data());
    stream.synchronize();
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

  [[nodiscard]] bool is_right() const {
    return !has_nan({c.data(), shape.rows * shape.columns}) && sampled_error(a, b, c) < tolerance;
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
    return measure({[&] { pg::matmul(one, m.a, m.b, m.c, options); }, m.c_on_host()},
                   {[&] { m.multiply_on_device(blas); }, m.c_on_device()}, {.rounds = 5});
  };
}

Measurement against_xt(const Setting& setting) {
  raw::BlasXt xt(setting.group.primary());
  Matrices m(setting, cube(setting, large), Host::pinned);
  const pg::DeviceGroup one{setting.group.primary()};
  std::vector<Variant> variants;
  for (const std::size_t tile : {2048, 4096, 5504, 6144, 8192}) {  // 5504 cuts a side in three
    variants.push_back({"tiles_of_" + std::to_string(tile), [&, tile] {
                          xt.multiply(m.shape, m.a.data(), m.b.data(), m.c.data(), setting.length(tile));
                        }});
  }
  return measure_against_fastest({[&] { pg::matmul(one, m.a, m.b, m.c); }, m.c_on_host()}, variants,
                                 m.c_on_host(), {.rounds = 7});
}

Row scaling(std::size_t devices, double target) {
  const auto run = [=](const Setting& setting) {
    Matrices m(setting, cube(setting, large), Host::pinned);
    const pg::DeviceGroup one{setting.group.primary()};
    const pg::DeviceGroup several = setting.first(devices);
    return measure({[&] { pg::matmul(several, m.a, m.b, m.c); }, m.c_on_host()},
                   {[&] { pg::matmul(one, m.a, m.b, m.c); }, m.c_on_host()}, {.rounds = 3});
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
    const bool takes_microseconds = full.rows + full.depth <= 2048;
    return measure({[&] { pg::matmul(one, m.a, m.b, m.c); }, m.c_on_host()}, {baseline, m.c_on_host()},
                   {.rounds = takes_microseconds ? 301 : 21});
  };
  return {"matmul_" + name, 0.91, run};
}

}  // namespace

std::vector<Row> matmul_rows() {
  std::vector<Row> rows{
      {"matmul_pinned", 0.95, host_to_host(Host::pinned)},
      {"matmul_pageable", 0.92, host_to_host(Host::pageable)},
      {"matmul_out_of_core", 0.85, host_to_host(Host::pinned, std::size_t{1} << 30)},
      {"matmul_vs_xt", 1.1, against_xt},
      scaling(2, 1.95),
      scaling(4, 3.8),
      scaling(8, 7.5),
  };
  for (const std::size_t size : {64, 128, 160, 256, 512, 1024, 2048, 4096})
    rows.push_back(small(std::to_string(size), {size, size, size}));
  rows.push_back(small("100000x64x64", {100000, 64, 64}));
  rows.push_back(small("64x64x100000", {64, 64, 100000}));
  return rows;
}

}  // namespace bench
