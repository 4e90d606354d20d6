// Heat spreads over a plate whose rows are dealt out to the devices. pg::stencil exchanges the halos.
#include <polygpu/kernel.hpp>
#include <polygpu/polygpu.hpp>

#include <algorithm>
#include <cstdio>

#include "common/program.hpp"
#include "picture.hpp"

namespace pg = polygpu;

namespace {

constexpr std::size_t max_size = 16384;
constexpr std::size_t squares_per_side = 4;

/// The temperature of each cell, from 0 to 1, after so many steps.
std::vector<float> simulate(const pg::DeviceGroup& group, std::size_t size, std::size_t steps) {
  // A cell reads the rows above and below it, so each device keeps a halo: one row of each neighbour's.
  pg::DistributedArray<float> now(group, pg::ArrayShape::matrix(size, size).with_halo(1));
  pg::DistributedArray<float> next(group, now.shape());
  // It starts as a chessboard of hot and cold squares.
  pg::for_each(now, [size] POLYGPU_DEVICE(float& heat, std::size_t index) {
    const std::size_t square_row = index / size * squares_per_side / size;
    const std::size_t square_column = index % size * squares_per_side / size;
    heat = (square_row + square_column) % 2 == 0 ? 1.0F : 0.0F;
  });

  // Each cell becomes the mean of five: itself and its four neighbours. at(rows down, columns right) reads
  // one. The plate wraps round from top to bottom. Its sides are insulated: there a cell is its own
  // neighbour.
  const auto spread = [] POLYGPU_DEVICE(const pg::Neighbourhood<float>& at) {
    const float left = at(0, at.column > 0 ? -1 : 0);
    const float right = at(0, at.column + 1 < at.columns ? 1 : 0);
    return (at(-1) + at(1) + (left + right) + at(0)) / 5;
  };
  for (std::size_t step = 0; step < steps; ++step) {
    pg::stencil(now, next, pg::Boundary::periodic, spread);
    std::swap(now, next);
  }
  std::vector<float> plate(now.size());
  now.gather(plate);
  return plate;
}

/// From black through red and yellow to white: red, green and blue each rise over a third of the range.
Picture picture_of(const std::vector<float>& plate, std::size_t size) {
  Picture picture{.width = size, .height = size, .channels = 3, .bytes = {}};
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
    if (size < 1 || size > max_size) throw UsageError("--size must be from 1 to 16384");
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
