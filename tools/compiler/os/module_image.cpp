#include "compiler/os/module_image.hpp"

#include <cstdint>
#include <cstring>
#include <sstream>

namespace polygpu::os {
namespace {

// It changes with the format, and with the functions of the simulator that a module's code calls.
constexpr int image_version = 1;
constexpr std::size_t longest_first_line = 100;

constexpr std::string_view base64_digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr int digit_bits = 6, byte_bits = 8;

/// Cuts the bits of `units` anew, from units of one width into those of another. Bits left over are dropped.
std::string regrouped(std::string_view units, int from_bits, int to_bits) {
  std::string result;
  unsigned held = 0;
  int held_bits = 0;
  for (const char unit : units) {
    held = held << from_bits | static_cast<unsigned char>(unit);
    for (held_bits += from_bits; held_bits >= to_bits; held_bits -= to_bits)
      result += static_cast<char>(held >> (held_bits - to_bits) & ((1U << to_bits) - 1));
  }
  return result;
}

/// FNV-1a.
std::uint64_t checksum_of(std::string_view text) {
  std::uint64_t sum = 0xcbf29ce484222325;
  for (const char letter : text) sum = (sum ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
  return sum;
}

}  // namespace

std::string pack(const ModuleImage& image) {
  std::string digits = regrouped(image.code + '\0', byte_bits, digit_bits);  // the NUL fills the last digit
  digits.resize((image.code.size() * byte_bits + digit_bits - 1) / digit_bits);
  for (char& digit : digits) digit = base64_digits[static_cast<std::size_t>(digit)];
  return std::string(module_image_mark) + std::to_string(image_version) + ' ' + image.target + ' ' +
         std::to_string(digits.size()) + ' ' + std::to_string(checksum_of(digits)) + '\n' + digits + '\n';
}

ModuleImage unpack(const char* image) {
  std::string first_line;
  for (image += module_image_mark.size(); *image != '\n'; ++image) {
    if (*image == '\0' || first_line.size() == longest_first_line) throw DamagedImage("it is cut off");
    first_line += *image;
  }
  std::istringstream fields(first_line);
  fields.imbue(std::locale::classic());
  int version = 0;
  std::string target;
  std::size_t length = 0;
  std::uint64_t checksum = 0;
  if (fields >> version && version != image_version)
    throw DamagedImage("it has version " + std::to_string(version) + ", but this polygpu reads version " +
                       std::to_string(image_version) + "; compile it again");
  if (!(fields >> target >> length >> checksum)) throw DamagedImage("its first line is damaged");

  std::string digits(image + 1, strnlen(image + 1, length));
  if (digits.size() != length) throw DamagedImage("it is cut off");
  if (checksum_of(digits) != checksum) throw DamagedImage("it has been changed or damaged");
  for (char& digit : digits) digit = static_cast<char>(base64_digits.find(digit));
  return {target, regrouped(digits, digit_bits, byte_bits)};
}

}  // namespace polygpu::os
