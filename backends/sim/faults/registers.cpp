#include "sim/faults/registers.hpp"

#include <polygpu/sim/arithmetic.hpp>

#include <array>
#include <bit>
#include <cstring>
#include <string_view>
#include <utility>

namespace polygpu::sim {

#if defined(__x86_64__)

namespace {

template <class T>
T value_at(std::uintptr_t address) {
  T value{};
  std::memcpy(&value, std::bit_cast<const void*>(address), sizeof value);
  return value;
}

/// Decodes one instruction as far as its register or memory operand, by volume 2 of Intel's manual. It
/// borrows the registers.
class X86Instruction {
 public:
  explicit X86Instruction(const mcontext_t& saved)
      : saved_(saved), next_(static_cast<std::uintptr_t>(saved.gregs[REG_RIP])) {
    constexpr std::string_view legacy_prefixes = "\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3";
    for (opcode_ = take<std::uint8_t>();
         legacy_prefixes.find(static_cast<char>(opcode_)) != std::string_view::npos;
         opcode_ = take<std::uint8_t>()) {
      if (opcode_ == 0x64) segment_ = std::bit_cast<std::uintptr_t>(__builtin_thread_pointer());
      if (opcode_ == 0x66) operand_bytes_ = 2;
    }
    if ((opcode_ & 0xf0) == 0x40) rex_ = std::exchange(opcode_, take<std::uint8_t>());
    if ((rex_ & rex_w) != 0) operand_bytes_ = 8;
    if (opcode_ == byte_division) operand_bytes_ = 1;
    is_vector_ = take_vector_opcode();
    if (is_vector_ || opcode_ == byte_division || opcode_ == wider_division) take_operand();
  }

  /// Or any other with a two-byte opcode, none of which asks for alignment.
  [[nodiscard]] bool is_vector() const { return is_vector_; }
  [[nodiscard]] bool is_division() const { return !is_vector_ && extension_ >= unsigned_division; }
  [[nodiscard]] bool is_signed_division() const { return extension_ > unsigned_division; }
  [[nodiscard]] unsigned operand_bytes() const { return operand_bytes_; }
  /// None if the operand is a register.
  [[nodiscard]] std::optional<std::uintptr_t> address() const { return address_; }
  /// Of an operand of 4 or 8 bytes.
  [[nodiscard]] std::uint32_t low_word() const {
    return address_ ? value_at<std::uint32_t>(*address_) : static_cast<std::uint32_t>(register_value_);
  }
  /// Of an instruction with no immediate operand.
  [[nodiscard]] std::uintptr_t end() const { return next_; }

 private:
  // Bits of the REX prefix.
  static constexpr unsigned rex_b = 1, rex_x = 2, rex_w = 8;
  // Opcodes, and the lower of the two extensions that make them div and idiv.
  static constexpr unsigned byte_division = 0xf6, wider_division = 0xf7, unsigned_division = 6;

  template <class T>
  T take() {
    return value_at<T>(std::exchange(next_, next_ + sizeof(T)));
  }

  /// Moves past the opcode, if it is one of SSE, AVX or AVX-512.
  bool take_vector_opcode() {
    if (opcode_ == 0x0f) {
      const auto second = take<std::uint8_t>();
      if (second == 0x38 || second == 0x3a) ++next_;
    } else if (opcode_ == 0xc5) {  // the VEX prefix of two bytes
      next_ += 2;
    } else if (opcode_ == 0xc4 ||
               opcode_ == 0x62) {  // that of three, and EVEX: they hold REX's bits inverted
      rex_ = ~static_cast<unsigned>(take<std::uint8_t>()) >> 5 & (rex_b | rex_x);
      next_ += opcode_ == 0xc4 ? 2 : 3;
    } else {
      return false;
    }
    return true;
  }

  /// The ModR/M byte, and the SIB byte and the displacement that it may call for.
  void take_operand() {
    constexpr unsigned has_sib = 4, no_index = 4, no_base = 5, is_register = 3;
    const unsigned modrm = take<std::uint8_t>();
    const unsigned mode = modrm >> 6;
    extension_ = modrm >> 3 & 7;
    unsigned base = modrm & 7;
    register_value_ = value_of(base, rex_b);
    if (mode == is_register) return;

    std::uintptr_t address = segment_;
    if (base == has_sib) {
      const unsigned sib = take<std::uint8_t>();
      const unsigned index = sib >> 3 & 7;
      if (index != no_index || (rex_ & rex_x) != 0) address += value_of(index, rex_x) << (sib >> 6);
      base = sib & 7;
    }
    const bool has_base = mode != 0 || base != no_base;
    if (has_base) address += value_of(base, rex_b);
    if (mode == 1) address += static_cast<std::uintptr_t>(take<std::int8_t>());
    if (mode == 2 || !has_base) address += static_cast<std::uintptr_t>(take<std::int32_t>());
    const bool is_relative = !has_base && (modrm & 7) != has_sib;
    address_ = is_relative ? address + next_ : address;
  }

  [[nodiscard]] std::uintptr_t value_of(unsigned number, unsigned rex_bit) const {
    constexpr std::array by_number{REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
                                   REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
    return static_cast<std::uintptr_t>(saved_.gregs[by_number[(rex_ & rex_bit) != 0 ? number + 8 : number]]);
  }

  const mcontext_t& saved_;
  std::uintptr_t next_;  ///< The first byte that has not been decoded.
  std::uintptr_t segment_ = 0;
  unsigned rex_ = 0;
  unsigned opcode_ = 0;
  unsigned extension_ = 0;
  unsigned operand_bytes_ = 4;
  bool is_vector_ = false;
  std::uintptr_t register_value_ = 0;
  std::optional<std::uintptr_t> address_;
};

}  // namespace

std::uintptr_t Registers::instruction_pointer() const {
  return static_cast<std::uintptr_t>(saved_.gregs[REG_RIP]);
}
std::uintptr_t Registers::stack_pointer() const { return static_cast<std::uintptr_t>(saved_.gregs[REG_RSP]); }
std::uintptr_t Registers::return_address() const { return value_at<std::uintptr_t>(stack_pointer()); }

void Registers::divert(void (*function)(), std::uintptr_t stack_top) {
  saved_.gregs[REG_RIP] = std::bit_cast<greg_t>(function);
  saved_.gregs[REG_RSP] = static_cast<greg_t>(stack_top - sizeof(void*));  // as after a call
}

std::optional<std::uintptr_t> Registers::misaligned_vector() const {
  constexpr int address_bits = 47;
  const X86Instruction instruction(saved_);
  const auto address = instruction.address();
  return instruction.is_vector() && address && *address >> address_bits == 0 ? address : std::nullopt;
}

bool Registers::complete_division() {
  const X86Instruction instruction(saved_);
  if (!instruction.is_division()) return false;
  greg_t& quotient = saved_.gregs[REG_RAX];  // it holds the dividend until now
  greg_t& remainder = saved_.gregs[REG_RDX];
  if (instruction.operand_bytes() <= 2) {
    // Compilers narrow only unsigned divisions, so the divisor is 0. Of bytes, both results are in AX.
    quotient |= 0xffff;
    if (instruction.operand_bytes() == 2) remainder |= 0xffff;
  } else if (instruction.is_signed_division() && instruction.low_word() != 0) {
    remainder = 0;  // The lowest number is divided by -1, and stays as it is.
  } else {
    const greg_t dividend =
        instruction.operand_bytes() == 4 ? static_cast<std::uint32_t>(quotient) : quotient;
    quotient = remainder = arithmetic::divided_by_zero(dividend);
  }
  saved_.gregs[REG_RIP] = static_cast<greg_t>(instruction.end());
  return true;
}

#elif defined(__aarch64__)

constexpr int link_register = 30;

std::uintptr_t Registers::instruction_pointer() const { return saved_.pc; }
std::uintptr_t Registers::stack_pointer() const { return saved_.sp; }
std::uintptr_t Registers::return_address() const { return saved_.regs[link_register]; }

void Registers::divert(void (*function)(), std::uintptr_t stack_top) {
  saved_.pc = std::bit_cast<std::uintptr_t>(function);
  saved_.sp = stack_top;
  saved_.regs[link_register] = 0;
}

std::optional<std::uintptr_t> Registers::misaligned_vector() const { return std::nullopt; }
bool Registers::complete_division() { return false; }

#else
#error "The simulator runs on x86-64 and AArch64"
#endif

}  // namespace polygpu::sim
