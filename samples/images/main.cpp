// Blurs a folder of pictures. Each is a task, which loads, filters and saves it.
#include <polygpu/kernel.hpp>
#include <polygpu/polygpu.hpp>

#include <algorithm>
#include <cstdio>

#include "blur.hpp"
#include "common/program.hpp"
#include "picture.hpp"

namespace fs = std::filesystem;
namespace pg = polygpu;

namespace {

/// One task. The scheduler calls it on one of its worker threads, with that worker's stream.
void blur_file(const pg::Stream& stream, const fs::path& from, const fs::path& to) {
  const Picture picture = read_picture(from);
  const Blur blur{picture.width, picture.height, picture.channels};
  pg::DeviceBuffer<std::uint8_t> input(stream, blur.size());
  pg::DeviceBuffer<std::uint8_t> output(stream, blur.size());
  pg::copy(stream, picture.bytes, input);
  pg::parallel_for(stream, blur.size(),
                   [blur, pixels = input.data(), result = output.data()]
                   POLYGPU_DEVICE(std::size_t at) { result[at] = blur(pixels, at); });
  Picture blurred = picture;
  pg::copy(stream, output, blurred.bytes);
  if (!blur.matches_cpu(picture.bytes.data(), blurred.bytes.data()))
    throw std::runtime_error("the device's result differs from the CPU's");
  write_picture(to, blurred);
}

}  // namespace

int main(int argc, char** argv) {
  std::string in, out;
  // With two workers, one reads and writes files while the other keeps the device busy.
  pg::SchedulerOptions options{.workers_per_device = 2};
  Program program("images", "Blurs the PNG and JPEG files of a folder, and checks each against the CPU.");
  program.operand("IN", in, "The folder to read");
  program.operand("OUT", out, "The folder to write, under the same names");
  program.scheduling_option(options.policy);
  return program.run(argc, argv, [&] {
    if (in.empty() || out.empty()) throw UsageError("name a folder to read and one to write");
    if (!fs::is_directory(in)) throw std::runtime_error(in + " is not a folder");
    if (fs::exists(out) && fs::equivalent(in, out)) throw UsageError("the output would overwrite the input");
    std::vector<fs::path> files;
    std::copy_if(fs::directory_iterator(in), {}, std::back_inserter(files), is_picture_name);
    std::ranges::sort(files);

    pg::Scheduler scheduler(program.group(), options);
    fs::create_directories(out);
    const auto task = [&](const pg::Stream& stream, std::size_t index) {
      blur_file(stream, files[index], out / files[index].filename());
    };
    // A repeatable task runs again on another device if its own is lost.
    auto results = scheduler.submit_batch(files.size(), task, {.repeatable = true});
    std::size_t skipped = 0;
    for (std::size_t index = 0; index < files.size(); ++index) {
      try {
        results[index].get();  // waits for the task, and throws what it threw
      } catch (const std::exception& error) {
        std::fprintf(stderr, "images: skipped %s: %s\n", files[index].c_str(), error.what());
        ++skipped;
      }
    }
    program.report({{"written", files.size() - skipped},
                    {"skipped", skipped},
                    {"tasks_per_device", tasks_per_device(scheduler)}});
    return skipped == 0 ? 0 : 1;
  });
}
