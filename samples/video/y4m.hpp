// YUV4MPEG2 with 8 bits a sample, as `ffmpeg -f yuv4mpegpipe` writes it.
#pragma once

#include <cstdint>
#include <cstdio>
#include <span>
#include <string>

/// A frame is a plane of brightness, and then its planes of colour.
class Y4mReader {
 public:
  /// Reads the header. Throws with the cause.
  explicit Y4mReader(std::FILE* file);

  /// False at the end. Throws if the video is cut off, or damaged.
  bool read_frame(std::span<std::uint8_t> frame);

  std::string header;  ///< With its newline.
  std::size_t width = 0;
  std::size_t height = 0;
  std::size_t frame_bytes = 0;

 private:
  std::string read_line();

  std::FILE* file_;
  std::size_t frames_ = 0;
};
