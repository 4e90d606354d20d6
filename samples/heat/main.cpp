// Heat spreads over a plate whose rows are dealt out to the devices. pg::stencil exchanges the halos.
#include <polygpu/kernel.hpp>
#include <polygpu/polygpu.hpp>

#include <algorithm>
#include <cstdio>

#include "common/program.hpp"
#include "picture.hpp"

namespace pg = polygpu;

namespace {

std::vector<float> simulate(const pg::DeviceGroup& group, std::size_t size, std::size_t steps) {
  pg::DistributedArray<float> now(group, {.rows = size, .columns = size, .halo = 1});
  pg::DistributedArray<float> next(group, now.shape());
  pg::for_each(now, [size] POLYGPU_DEVICE(float& heat, std::size_t at) {
    heat = (at / size * 4 / size + at % size * 4 / size) % 2 == 0 ? 1.0F : 0.0F;
  });

  // The plate wraps round from top to bottom, and its sides are insulated.
  const auto spread = [] POLYGPU_DEVICE(const pg::Neighbourhood<float>& at) {
    const float sides = at(0, at.column > 0 ? -1 : 0) + at(0, at.column + 1 < at.columns ? 1 : 0);
    return (at(-1) + at(1) + sides + at(0)) / 5;
  };
  for (std::size_t step = 0; step < steps; ++step) {
    pg::stencil(now, next, pg::Boundary::periodic, spread);
    std::swap(now, next);
  }
  std::vector<float> plate(now.size());
  now.gather(plate);
  return plate;
}

Picture picture_of(const std::vector<float>& plate, std::size_t size) {
  Picture picture{size, size, 3, {}};
  for (const float heat : plate) {
    for (const float glows_from : {0.0F, 1.0F, 2.0F})
      picture.bytes.push_back(static_cast<std::uint8_t>(255 * std::clamp(3 * heat - glows_from, 0.0F, 1.0F)));
  }
  return picture;
}

}  // namespace

int main(int argc, char** argv) {
  std::size_t size = 256;
  std::size_t steps = 200;
  std::string out = "heat.png";
  Program program("heat", "Spreads heat over a plate on several devices, and checks the result against one.");
  program.option("--size", size, "The plate's side, up to 16384 (default: 256)");
  program.option("--steps", steps, "Default: 200");
  program.option("--out", out, "The picture to write (default: heat.png)");
  return program.run(argc, argv, [&] {
    if (size < 1 || size > 16384) throw UsageError("--size must be from 1 to 16384");
    const pg::DeviceGroup group = program.group();
    const std::vector<float> plate = simulate(group, size, steps);
    if (plate != simulate({group.primary()}, size, steps))
      throw std::runtime_error("the result differs from one device's");
    write_picture(out, picture_of(plate, size));
    program.report(
        {{"devices", group.size()}, {"steps", steps}, {"same_as_one_device", true}, {"picture", out}});
    return 0;
  });
}
