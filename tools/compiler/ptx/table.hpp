// The PTX that is translated. The functions that it names are in <polygpu/ptx/instructions.hpp>.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace polygpu::ptx {

enum class Target : std::uint8_t { simulator, amd };

/// Words of which an instruction takes one.
struct Choice {
  std::string_view name;
  /// The C++ enum that has an enumerator for each word. Its first stands for none. Empty for PTX's types,
  /// which have C++ types of the same names.
  std::string_view enumeration;
  /// `word=other` stands for the enumerator `other`.
  std::string_view words;
};

/// One form of an instruction, and the function that carries it out.
struct Form {
  /// The opcode and the modifiers. As in PTX, those may come in any order, but types keep theirs. Each
  /// becomes the function's next template argument:
  ///
  ///   <choice>, <choice>?   an enumerator or a type; with ?, it may be left out
  ///   u32|s32, f32          a type
  ///   sat?                  whether the word is there
  ///   sync                  none, but the word must be there
  ///   ~nc, ~<choice>        none: it is a hint, or changes nothing here
  std::string_view syntax;
  /// Each source becomes an argument:
  ///
  ///   d, d|p        the result, or its `value` and its `predicate`, which may be left out
  ///   {d}, {d4}     the elements of the result: any number, which is the last template argument, or 4
  ///   a, {a}, {a4}  a value, or an array of them
  ///   a?            one that may be left out
  ///   a.part        one that may be followed by .b0 to .b3, .h0 or .h1
  ///   [a]           an address
  std::string_view operands;
  std::string_view function;
  bool is_for_amd = true;
};

struct SpecialRegister {
  std::string_view name;
  std::string_view function;  ///< It takes no arguments.
  bool has_axes = false;      ///< The name is followed by .x, .y or .z.
  bool is_for_amd = true;
};

std::span<const Choice> choices();
/// The first that fits counts.
std::span<const Form> forms();
std::span<const SpecialRegister> special_registers();

}  // namespace polygpu::ptx
