#include "arrays/npy/header.hpp"

#include <bit>
#include <climits>
#include <optional>
#include <vector>

#include "common/text.hpp"

namespace polygpu::detail::npy {
namespace {

constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';
constexpr char swapped_order = native_order == '<' ? '>' : '<';
/// How much of a faulty header an error message quotes.
constexpr std::size_t max_quoted_bytes = 24;
/// NumPy starts the data at a multiple of so many bytes.
constexpr std::size_t data_alignment = 64;

/// Reads the few Python literals that a header has, from text that it borrows.
class HeaderScanner {
 public:
  explicit HeaderScanner(std::string_view text) : rest_(text) {}

  bool accept(std::string_view token) {
    rest_ = text::trim(rest_);
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail(text::concat('\'', token, '\''));
  }

  /// Calls read() for each item of a list that ends with `closer`, which may follow a last comma.
  template <class Read>
  void items_until(std::string_view closer, Read read) {
    while (!accept(closer)) {
      read();
      if (!accept(",")) return expect(closer);
    }
  }

  std::string_view string() {
    if (accept("'")) return rest_of_string('\'');
    if (accept("\"")) return rest_of_string('"');
    fail("a string");
  }

  bool boolean() {
    if (accept("True")) return true;
    if (!accept("False")) fail("True or False");
    return false;
  }

  std::size_t size() {
    rest_ = text::trim(rest_);
    const std::string_view digits = rest_.substr(0, rest_.find_first_not_of("0123456789"));
    const auto number = text::to_number<std::size_t>(digits);
    if (!number) fail("a size from 0 to 2^64");
    rest_.remove_prefix(digits.size());
    accept("L");  // as Python 2 wrote long integers
    return *number;
  }

  void expect_end() const {
    if (!text::trim(rest_).empty()) fail("its end");
  }

 private:
  std::string_view rest_of_string(char quote) {
    const std::size_t end = rest_.find(quote);
    if (end == std::string_view::npos) fail("a string");
    const std::string_view content = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return content;
  }

  [[noreturn]] void fail(std::string_view expected) const {
    std::string found(text::trim(rest_).substr(0, max_quoted_bytes));
    std::ranges::replace_if(found, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
    throw FileError(text::concat("its header is malformed: expected ", expected, " at \"", found, '"'));
  }

  std::string_view rest_;
};

/// From a text such as "<f4": the byte order, the kind and the size.
ElementType parse_element_type(std::string_view descr, Content wanted) {
  std::string_view code = descr;
  const bool has_order = !code.empty() && std::string_view("<>|=").find(code[0]) != std::string_view::npos;
  if (has_order) code.remove_prefix(1);
  if (wanted == Content::any && (code.starts_with('V') || code.starts_with('c'))) {
    if (const auto bytes = text::to_number<std::size_t>(code.substr(1)))
      return {.kind = code[0], .bytes = *bytes, .is_swapped = descr[0] == swapped_order};
  }
  constexpr std::array<std::string_view, 12> known{"f2", "f4", "f8", "i1", "i2", "i4",
                                                   "i8", "u1", "u2", "u4", "u8", "b1"};
  if (std::ranges::count(known, code) == 0) {
    const char* what = "elements";
    if (code.starts_with('c')) what = "complex numbers";
    if (code.starts_with('O')) what = "Python objects";
    throw FileError(text::concat("it holds ", what, " of type '", descr.substr(0, max_quoted_bytes),
                                 "', but only float16, float32, float64, integers and booleans can be read"));
  }
  return {.kind = code[0],
          .bytes = static_cast<std::size_t>(code[1] - '0'),
          .is_swapped = descr[0] == swapped_order};
}

}  // namespace

std::string ElementType::name() const {
  if (kind == 'b') return "bool";
  if (kind == 'V') return text::concat(bytes, "-byte");
  const std::size_t bits = bytes * CHAR_BIT;
  if (kind == 'c') return text::concat("complex", bits);
  if (kind == 'f') return text::concat("float", bits);
  return text::concat(kind == 'i' ? "int" : "uint", bits);
}

Header parse_header(std::string_view dictionary, Content wanted) {
  std::optional<ElementType> type;
  std::optional<Layout> layout;
  std::optional<std::vector<std::size_t>> shape;
  HeaderScanner scanner(dictionary);
  scanner.expect("{");
  scanner.items_until("}", [&] {
    const std::string_view key = scanner.string();
    scanner.expect(":");
    if (key == "descr") {
      if (scanner.accept("[")) throw FileError("it holds records with named fields, not plain numbers");
      type = parse_element_type(scanner.string(), wanted);
    } else if (key == "fortran_order") {
      layout = scanner.boolean() ? Layout::column_major : Layout::row_major;
    } else if (key == "shape") {
      scanner.expect("(");
      std::vector<std::size_t>& sizes = shape.emplace();
      scanner.items_until(")", [&] { sizes.push_back(scanner.size()); });
    } else {
      throw FileError(
          text::concat("its header has the unknown key '", key.substr(0, max_quoted_bytes), '\''));
    }
  });
  scanner.expect_end();
  if (!type) throw FileError("its header lacks 'descr'");
  if (!layout) throw FileError("its header lacks 'fortran_order'");
  if (!shape) throw FileError("its header lacks 'shape'");
  if (wanted == Content::matrix && shape->size() != 2) {
    throw FileError(text::concat("it has the ", shape->size(), "-dimensional shape (",
                                 text::join(*shape, ", "), "), but a matrix has 2 dimensions"));
  }
  return {*type, *layout, *shape};
}

std::string make_preamble(const Header& header) {
  std::string dictionary = text::concat(
      "{'descr': '", native_order, header.type.kind, header.type.bytes,
      "', 'fortran_order': ", header.layout == Layout::row_major ? "False" : "True", ", 'shape': (",
      text::join(header.shape, ", "), header.shape.size() == 1 ? ",), }" : "), }");
  // Spaces fill it up, and a newline ends it.
  while ((version_1_dictionary_offset + dictionary.size() + 1) % data_alignment != 0) dictionary += ' ';
  dictionary += '\n';
  const auto length_low_byte = static_cast<char>(dictionary.size() % 256);
  const auto length_high_byte = static_cast<char>(dictionary.size() / 256);
  return text::concat(magic, '\1', '\0', length_low_byte, length_high_byte, dictionary);
}

}  // namespace polygpu::detail::npy
