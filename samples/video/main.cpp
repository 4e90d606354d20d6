// Blurs a video's brightness, frame by frame through a pipeline:
//   ffmpeg -i in.mp4 -f yuv4mpegpipe - | video | ffmpeg -i - out.mp4
#include <unistd.h>

#include <polygpu/kernel.hpp>
#include <polygpu/polygpu.hpp>

#include <algorithm>
#include <deque>
#include <mutex>

#include "blur.hpp"
#include "common/program.hpp"
#include "y4m.hpp"

namespace pg = polygpu;

namespace {

using Frame = std::vector<std::uint8_t>;

/// Owns a copy of each frame that is in the pipeline, to check the results and their order against the CPU.
/// The source adds frames and the sink takes them, on different threads, so mutex_ guards the queue.
class FrameChecker {
 public:
  void remember(std::span<const std::uint8_t> frame) {
    const std::scoped_lock lock(mutex_);
    frames_.emplace_back(frame.begin(), frame.end());
  }

  /// Whether `result` is the oldest frame with its brightness blurred and its colour unchanged.
  bool matches_oldest(const Blur& blur, std::span<const std::uint8_t> result) {
    const Frame frame = take_oldest();
    return blur.matches_cpu(frame.data(), result.data()) &&
           std::ranges::equal(std::span(frame).subspan(blur.size()), result.subspan(blur.size()));
  }

 private:
  Frame take_oldest() {
    const std::scoped_lock lock(mutex_);
    Frame frame = std::move(frames_.front());
    frames_.pop_front();
    return frame;
  }

  std::mutex mutex_;
  std::deque<Frame> frames_;
};

/// The brightness comes first in a frame. The colour behind it is copied.
void blur_frame(const pg::Stream& stream, Blur blur, pg::DeviceSpan<const std::uint8_t> frame,
                pg::DeviceSpan<std::uint8_t> result) {
  pg::parallel_for(stream, frame.size(), [=] POLYGPU_DEVICE(std::size_t at) {
    result[at] = at < blur.size() ? blur(frame.data(), at) : frame[at];
  });
}

void write_output(std::string_view header, std::span<const std::uint8_t> bytes) {
  std::fwrite(header.data(), 1, header.size(), stdout);
  if (!bytes.empty()) std::fwrite(bytes.data(), 1, bytes.size(), stdout);
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    throw std::runtime_error("cannot write to standard output");
}

}  // namespace

int main(int argc, char** argv) {
  bool skips_check = false;
  Program program(
      "video", "Blurs Y4M video from standard input to standard output. The report goes to standard error.");
  program.flag("--no-check", skips_check, "Do not check each frame against the CPU, which is far slower");
  return program.run(argc, argv, [&] {
    if (isatty(STDIN_FILENO) != 0 || isatty(STDOUT_FILENO) != 0)
      throw UsageError("standard input and output must be pipes or files");
    const pg::DeviceGroup group = program.group();
    Y4mReader reader(stdin);
    const Blur blur{reader.width, reader.height};
    FrameChecker checker;
    double total_ms = 0, worst_ms = 0;
    write_output(reader.header, {});

    // The source fills a frame and returns its size, or 0 at the end. The stage queues a frame's work on one
    // of the devices. The sink gets the results, in the order in which the frames were read.
    const auto source = [&](std::span<std::uint8_t> frame) -> std::size_t {
      if (!reader.read_frame(frame)) return 0;
      if (!skips_check) checker.remember(frame);
      return frame.size();
    };
    const auto stage = [&](const pg::Stream& stream, auto frame, auto result, const pg::Chunk&) {
      blur_frame(stream, blur, frame, result);
    };
    const auto sink = [&](std::span<const std::uint8_t> frame, const pg::Chunk& chunk) {
      if (!skips_check && !checker.matches_oldest(blur, frame))
        throw std::runtime_error("frame " + std::to_string(chunk.number) + " differs from the CPU's");
      write_output("FRAME\n", frame);
      const std::chrono::duration<double, std::milli> latency =
          std::chrono::steady_clock::now() - chunk.read_at;
      total_ms += latency.count();
      worst_ms = std::max(worst_ms, latency.count());
    };
    const pg::PipelineReport report =
        pg::Pipeline<std::uint8_t>({.chunk_size = reader.frame_bytes}).then(group, stage).run(source, sink);

    program.report({{"frames", report.chunks},
                    {"frames_per_device", report.chunks_per_device[0]},
                    {"mean_latency_ms", total_ms / std::max(1.0, static_cast<double>(report.chunks))},
                    {"worst_latency_ms", worst_ms}},
                   stderr);
    return 0;
  });
}
