#include "modules/images.hpp"

#include <elf.h>

#include <cstring>

#include "runtime/device/operation.hpp"

namespace polygpu::detail {
namespace {

constexpr std::string_view fatbin_magic = "\x50\xed\x55\xba";
constexpr std::string_view bundle_magic = "__CLANG_OFFLOAD_BUNDLE__";
constexpr std::string_view compressed_bundle_magic = "CCOB";

struct ImageView {
  std::string_view bytes;
  std::string_view name;

  void require(std::uint64_t offset, std::uint64_t size) const {
    if (offset > bytes.size() || size > bytes.size() - offset)
      reject("cannot load ", name, ": it is cut off");
  }

  template <class T>
  [[nodiscard]] T at(std::uint64_t offset) const {
    require(offset, sizeof(T));
    T value;
    std::memcpy(&value, bytes.data() + offset, sizeof value);
    return value;
  }
};

ImageVendor check_elf(const ImageView& image) {
  const auto header = image.at<Elf64_Ehdr>(0);
  if (header.e_machine != EM_CUDA && header.e_machine != EM_AMDGPU)
    reject("cannot load ", image.name, ": it is an ELF file, but not for a GPU");
  image.require(header.e_phoff, std::uint64_t{header.e_phnum} * header.e_phentsize);
  for (std::uint64_t number = 0; number < header.e_shnum; ++number) {
    const auto section = image.at<Elf64_Shdr>(header.e_shoff + number * sizeof(Elf64_Shdr));
    // A vendor's own kinds of section may have a size but no content.
    if (section.sh_type != SHT_NOBITS && section.sh_type < SHT_LOPROC)
      image.require(section.sh_offset, section.sh_size);
  }
  return header.e_machine == EM_CUDA ? ImageVendor::nvidia : ImageVendor::amd;
}

// A count, and then for each entry its offset, its size, and its target's name with that name's length.
void check_bundle(const ImageView& image) {
  std::uint64_t at = bundle_magic.size() + 8;
  for (auto left = image.at<std::uint64_t>(bundle_magic.size()); left > 0; --left) {
    const auto [offset, size, name_size] = image.at<std::array<std::uint64_t, 3>>(at);
    image.require(offset, size);
    image.require(at + 24, name_size);
    at += 24 + name_size;
  }
}

}  // namespace

ImageVendor check_image(std::string_view bytes, std::string_view name) {
  const ImageView image{bytes, name};
  if (bytes.starts_with(ELFMAG)) return check_elf(image);
  if (bytes.starts_with(fatbin_magic)) {
    image.require(image.at<std::uint16_t>(6), image.at<std::uint64_t>(8));
    return ImageVendor::nvidia;
  }
  if (bytes.starts_with(bundle_magic)) {
    check_bundle(image);
    return ImageVendor::amd;
  }
  if (bytes.starts_with(compressed_bundle_magic)) {
    // From its second version on, it gives its size.
    if (image.at<std::uint16_t>(4) >= 2) image.require(0, image.at<std::uint32_t>(8));
    return ImageVendor::amd;
  }
  const std::string_view words = bytes.substr(0, bytes.find('\0'));
  if (words.find(".version") != std::string_view::npos && words.find(".target") != std::string_view::npos)
    return ImageVendor::nvidia;
  reject("cannot load ", name,
         ": it is not PTX, a cubin, a fatbin or an AMD code object; for source, use Module::compile");
}

}  // namespace polygpu::detail
