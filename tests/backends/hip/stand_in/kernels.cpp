#include "kernels.hpp"

#include <hsa/hsa_ven_amd_loader.h>

#include <algorithm>
#include <array>
#include <bit>
#include <string>

#include "give_up.hpp"

namespace stand_in {
namespace {

// ---- ROCr's own kernels, which have no names. The arguments of each are the addresses at which its phases
// start and end, and last the size of its grid.

struct RocrFill {
  Address to, second_phase, end;
  std::array<std::byte, 4> pattern;
  std::uint32_t threads;
};

template <std::size_t phases>
struct RocrCopy {
  struct Place {
    Address from, to;
  };
  std::array<Place, phases> starts;
  Place end;
  std::uint32_t threads;

  void run(const AddressSpace& memory) const {
    memory.copy(starts[0].to, starts[0].from, end.to - starts[0].to);
  }
};

void run_rocrs_own(const AddressSpace& memory, Address arguments, std::uint32_t threads) {
  if (const auto& fill = memory.at<RocrFill>(arguments); fill.threads == threads)
    return memory.fill(fill.to, fill.end - fill.to, fill.pattern);
  if (const auto& misaligned = memory.at<RocrCopy<2>>(arguments); misaligned.threads == threads)
    return misaligned.run(memory);
  if (const auto& aligned = memory.at<RocrCopy<4>>(arguments); aligned.threads == threads)
    return aligned.run(memory);
  give_up("ROCr has a new kernel of its own");
}

// ---- HIP's own kernels. Each structure is the first arguments of one.

struct HipCopy {
  Address from, to;
  std::uint64_t bytes;

  void run(const AddressSpace& memory) const { memory.copy(to, from, bytes); }
};

/// Its numbers count elements.
struct HipCopyRectangle {
  struct alignas(32) Layout {
    std::uint64_t row_pitch, slice_pitch, start;
  };
  Address from, to;
  Layout source, target;
  std::uint64_t width, rows, slices, element_bytes;

  void run(const AddressSpace& memory) const {
    for (std::uint64_t slice = 0; slice < slices; ++slice) {
      for (std::uint64_t row = 0; row < rows; ++row) {
        const auto offset = [&](const Layout& in) {
          return (in.start + slice * in.slice_pitch + row * in.row_pitch) * element_bytes;
        };
        memory.copy(to + offset(target), from + offset(source), width * element_bytes);
      }
    }
  }
};

struct HipFill {
  Address to, pattern;
  std::uint32_t pattern_elements, element_bytes;
  Address end;

  void run(const AddressSpace& memory) const {
    memory.fill(to, end - to, memory.bytes_at(pattern, std::size_t{pattern_elements} * element_bytes));
  }
};

/// Its numbers count elements.
struct HipFillRectangle {
  std::array<Address, 4> to;  ///< For elements of 1, 2, 4 and 8 bytes. All but one are null.
  Address pattern;
  std::uint32_t pattern_elements;
  std::uint64_t start, width, rows, pitch;

  /// A thread fills one element.
  void run(const AddressSpace& memory, std::uint64_t threads_in_row) const {
    for (std::size_t kind = 0; kind < to.size(); ++kind) {
      const std::size_t element_bytes = std::size_t{1} << kind;
      for (std::uint64_t row = 0; to[kind] != 0 && row < rows; ++row) {
        memory.fill(to[kind] + (start + row * pitch) * element_bytes,
                    std::min(width, threads_in_row) * element_bytes,
                    memory.bytes_at(pattern, pattern_elements * element_bytes));
      }
    }
  }
};

// ---- polygpu's kernel that copies pieces. Its probe would otherwise find that every link between the GPUs
// corrupts data, and no copy would ever be direct.

struct PieceCopies {
  struct Piece {
    Address from, to;
    std::uint64_t bytes;
  };
  Address table;
  std::uint64_t count;

  void run(const AddressSpace& memory) const {
    for (std::uint64_t index = 0; index < count; ++index) {
      const auto& piece = memory.at<Piece>(table + index * sizeof(Piece));
      memory.copy(piece.to, piece.from, piece.bytes);
    }
  }
};

/// Asks ROCr, which has loaded it.
std::string name_of(Address kernel) {
  hsa_ven_amd_loader_1_01_pfn_t loader{};
  hsa_executable_t executable{};
  if (hsa_system_get_major_extension_table(HSA_EXTENSION_AMD_LOADER, 1, sizeof loader, &loader) !=
          HSA_STATUS_SUCCESS ||
      loader.hsa_ven_amd_loader_query_executable(std::bit_cast<void*>(kernel), &executable) !=
          HSA_STATUS_SUCCESS)
    give_up("a kernel was launched that is not loaded");

  struct Search {
    Address kernel;
    std::string name;
  } search{kernel, ""};
  const auto visit = [](hsa_executable_t, hsa_executable_symbol_t symbol, void* data) {
    auto& [wanted, name] = *static_cast<Search*>(data);
    Address address = 0;
    hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, &address);
    if (address != wanted) return HSA_STATUS_SUCCESS;
    std::uint32_t length = 0;
    hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_NAME_LENGTH, &length);
    name.resize(length);
    hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_NAME, name.data());
    return HSA_STATUS_INFO_BREAK;
  };
  hsa_executable_iterate_symbols(executable, visit, &search);
  return search.name.substr(0, search.name.rfind(".kd"));
}

}  // namespace

void run_kernel(const AddressSpace& memory, const hsa_kernel_dispatch_packet_t& dispatch) {
  const auto arguments = std::bit_cast<Address>(dispatch.kernarg_address);
  static_cast<void>(memory.at<std::byte>(dispatch.kernel_object));  // A GPU cannot fetch another's code.
  // ROCr keeps its own kernels in the host's memory. It may be loading others with them, and could not be
  // asked.
  if (!memory.memory.is_on_a_gpu(dispatch.kernel_object))
    return run_rocrs_own(memory, arguments, dispatch.grid_size_x);

  const std::string name = name_of(dispatch.kernel_object);
  if (name == "__amd_rocclr_copyBuffer") return memory.at<HipCopy>(arguments).run(memory);
  if (name.starts_with("__amd_rocclr_copyBufferRect"))
    return memory.at<HipCopyRectangle>(arguments).run(memory);
  if (name == "__amd_rocclr_fillBufferAligned") return memory.at<HipFill>(arguments).run(memory);
  if (name == "__amd_rocclr_fillBufferAligned2D")
    return memory.at<HipFillRectangle>(arguments).run(memory, dispatch.grid_size_x);
  // Only kernels use the heap.
  if (name.starts_with("__amd_rocclr_") && name != "__amd_rocclr_initHeap")
    give_up("HIP's kernel " + name + " is missing");
  if (name.find("copy_pieces") != std::string::npos) return memory.at<PieceCopies>(arguments).run(memory);
  if (name.find("fault_kernel") != std::string::npos) throw PageFault{0};
}

}  // namespace stand_in
