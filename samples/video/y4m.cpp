#include "y4m.hpp"

#include <charconv>
#include <map>
#include <sstream>
#include <stdexcept>

namespace {

// Limits on what damaged input can make the program allocate.
constexpr std::size_t max_line_bytes = 4096;
constexpr std::size_t max_side = 16384;

/// The number in a field such as "W1920".
std::size_t side_in(const std::string& field) {
  std::size_t side = 0;
  const auto [end, error] = std::from_chars(field.data() + 1, field.data() + field.size(), side);
  if (error != std::errc{} || *end != '\0' || side < 1 || side > max_side)
    throw std::runtime_error("the header's " + field + " is not a side from 1 to 16384");
  return side;
}

}  // namespace

std::string Y4mReader::read_line() {
  std::string line;
  while (!line.ends_with('\n') && line.size() < max_line_bytes) {
    const int letter = std::fgetc(file_);
    if (letter == EOF) break;
    line += static_cast<char>(letter);
  }
  return line;
}

Y4mReader::Y4mReader(std::FILE* file) : file_(file) {
  header = read_line();
  if (!header.starts_with("YUV4MPEG2 ") || !header.ends_with('\n'))
    throw std::runtime_error("the input has no whole Y4M header; pipe it from ffmpeg -f yuv4mpegpipe");
  std::string colour = "420";
  std::istringstream fields(header.substr(header.find(' ')));
  for (std::string field; fields >> field;) {
    if (field[0] == 'W') width = side_in(field);
    if (field[0] == 'H') height = side_in(field);
    if (field[0] == 'C') colour = field.substr(1);
  }
  if (width == 0 || height == 0) throw std::runtime_error("the header lacks the width or the height");
  // The bytes of two planes of colour, with a sample for each `across` x `down` pixels.
  const auto planes = [&](std::size_t across, std::size_t down) {
    return 2 * ((width + across - 1) / across) * ((height + down - 1) / down);
  };
  const std::map<std::string, std::size_t> colour_bytes{{"420", planes(2, 2)},
                                                        {"420jpeg", planes(2, 2)},
                                                        {"420mpeg2", planes(2, 2)},
                                                        {"420paldv", planes(2, 2)},
                                                        {"411", planes(4, 1)},
                                                        {"422", planes(2, 1)},
                                                        {"444", planes(1, 1)},
                                                        {"444alpha", 3 * width * height},
                                                        {"mono", 0}};
  if (!colour_bytes.contains(colour))
    throw std::runtime_error("the colour space " + colour +
                             " is not one of 8 bits; give ffmpeg -pix_fmt yuv420p");
  frame_bytes = width * height + colour_bytes.at(colour);
}

bool Y4mReader::read_frame(std::span<std::uint8_t> frame) {
  const std::string line = read_line();
  if (line.empty() && std::ferror(file_) == 0) return false;
  const bool has_start = line.starts_with("FRAME") && line.ends_with('\n');
  if (has_start && std::fread(frame.data(), 1, frame_bytes, file_) == frame_bytes) {
    ++frames_;
    return true;
  }
  throw std::runtime_error("the video is " + std::string(std::feof(file_) != 0 ? "cut off" : "damaged") +
                           " after " + std::to_string(frames_) + " whole frames, which were kept");
}
