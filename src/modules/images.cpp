#include "modules/images.hpp"

#include <elf.h>

#include <cstring>

#include "compiler/os/module_image.hpp"
#include "support/errors.hpp"

namespace polygpu::detail {
namespace {

constexpr std::string_view fatbin_magic = "\x50\xed\x55\xba";
constexpr std::string_view bundle_magic = "__CLANG_OFFLOAD_BUNDLE__";
constexpr std::string_view compressed_bundle_magic = "CCOB";

// Where the fields are in the headers of those formats, in bytes from the start of the image.
constexpr std::uint64_t fatbin_header_size_offset = 6;
constexpr std::uint64_t fatbin_payload_size_offset = 8;
constexpr std::uint64_t compressed_bundle_version_offset = 4;
constexpr std::uint64_t compressed_bundle_size_offset = 8;

/// Reads the fields of an image, and throws for any that lies beyond its end.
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

// After the magic comes a count of entries. Each is a header, followed by the name of its target.
void check_bundle(const ImageView& image) {
  struct EntryHeader {
    std::uint64_t code_offset, code_size, name_size;
  };
  const auto count = image.at<std::uint64_t>(bundle_magic.size());
  std::uint64_t at = bundle_magic.size() + sizeof count;
  for (std::uint64_t number = 0; number < count; ++number) {
    const auto entry = image.at<EntryHeader>(at);
    image.require(entry.code_offset, entry.code_size);
    image.require(at + sizeof entry, entry.name_size);
    at += sizeof entry + entry.name_size;
  }
}

/// PTX is text, and always has these two directives.
bool is_ptx(std::string_view text) {
  return text.find(".version") != std::string_view::npos && text.find(".target") != std::string_view::npos;
}

}  // namespace

ImageFormat format_of(const char* image) {
  const auto has = [&](std::string_view magic) { return os::image_starts_with(image, magic); };
  if (has(os::module_image_mark)) return ImageFormat::polygpu;
  if (has(fatbin_magic)) return ImageFormat::nvidia_code;
  if (has(bundle_magic) || has(compressed_bundle_magic)) return ImageFormat::amd_code;
  if (!has(ELFMAG)) return is_ptx(image) ? ImageFormat::ptx : ImageFormat::unknown;
  Elf64_Ehdr header{};
  std::memcpy(&header, image, sizeof header);
  if (header.e_machine == EM_CUDA) return ImageFormat::nvidia_code;
  return header.e_machine == EM_AMDGPU ? ImageFormat::amd_code : ImageFormat::unknown;
}

ImageVendor check_image(std::string_view bytes, std::string_view name) {
  const ImageView image{bytes, name};
  // Ours is text, whose loader stops at the end of the string.
  if (bytes.starts_with(os::module_image_mark)) return ImageVendor::polygpu;
  if (bytes.starts_with(ELFMAG)) return check_elf(image);
  if (bytes.starts_with(fatbin_magic)) {
    image.require(image.at<std::uint16_t>(fatbin_header_size_offset),
                  image.at<std::uint64_t>(fatbin_payload_size_offset));
    return ImageVendor::nvidia;
  }
  if (bytes.starts_with(bundle_magic)) {
    check_bundle(image);
    return ImageVendor::amd;
  }
  if (bytes.starts_with(compressed_bundle_magic)) {
    // From its second version on, it gives its size.
    if (image.at<std::uint16_t>(compressed_bundle_version_offset) >= 2)
      image.require(0, image.at<std::uint32_t>(compressed_bundle_size_offset));
    return ImageVendor::amd;
  }
  if (is_ptx(bytes.substr(0, bytes.find('\0')))) return ImageVendor::nvidia;
  reject("cannot load ", name,
         ": it is not PTX, a cubin, a fatbin or an AMD code object; for source, use Module::compile");
}

}  // namespace polygpu::detail
