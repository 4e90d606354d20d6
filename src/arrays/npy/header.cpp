#include "arrays/npy/header.hpp"

#include <bit>
#include <optional>
#include <vector>

#include "common/text.hpp"

namespace polygpu::detail::npy {
namespace {

constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

/// Reads the few Python literals that a header has.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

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
    const char quote = accept("'") ? '\'' : accept("\"") ? '"' : '\0';
    const std::size_t end = quote != '\0' ? rest_.find(quote) : std::string_view::npos;
    if (end == std::string_view::npos) fail("a string");
    return std::exchange(rest_, rest_.substr(end + 1)).substr(0, end);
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
  [[noreturn]] void fail(std::string_view expected) const {
    std::string found(text::trim(rest_).substr(0, 24));
    std::ranges::replace_if(found, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
    throw Problem(text::concat("its header is malformed: expected ", expected, " at \"", found, '"'));
  }

  std::string_view rest_;
};

ElementType parse_type(std::string_view descr) {
  std::string_view code = descr;
  const bool has_order = !code.empty() && std::string_view("<>|=").find(code[0]) != std::string_view::npos;
  if (has_order) code.remove_prefix(1);
  constexpr std::array<std::string_view, 12> known{"f2", "f4", "f8", "i1", "i2", "i4",
                                                   "i8", "u1", "u2", "u4", "u8", "b1"};
  if (std::ranges::count(known, code) == 0) {
    const char* what = code.starts_with('c')   ? "complex numbers"
                       : code.starts_with('O') ? "Python objects"
                                               : "elements";
    throw Problem(text::concat("it holds ", what, " of type '", descr.substr(0, 24),
                               "', but only float16, float32, float64, integers and booleans can be read"));
  }
  return {code[0], static_cast<std::size_t>(code[1] - '0'), descr[0] == (native_order == '<' ? '>' : '<')};
}

}  // namespace

std::string ElementType::name() const {
  return kind == 'b' ? "bool" : text::concat(kind == 'f' ? "float" : kind == 'i' ? "int" : "uint", bytes * 8);
}

Header parse_header(std::string_view dictionary) {
  std::optional<ElementType> type;
  std::optional<Layout> layout;
  std::optional<std::vector<std::size_t>> shape;
  Scanner scanner(dictionary);
  scanner.expect("{");
  scanner.items_until("}", [&] {
    const std::string_view key = scanner.string();
    scanner.expect(":");
    if (key == "descr") {
      if (scanner.accept("[")) throw Problem("it holds records with named fields, not plain numbers");
      type = parse_type(scanner.string());
    } else if (key == "fortran_order") {
      layout = scanner.boolean() ? Layout::column_major : Layout::row_major;
    } else if (key == "shape") {
      scanner.expect("(");
      scanner.items_until(")", [&, &sizes = shape.emplace()] { sizes.push_back(scanner.size()); });
    } else {
      throw Problem(text::concat("its header has the unknown key '", key.substr(0, 24), '\''));
    }
  });
  scanner.expect_end();
  if (!type || !layout || !shape)
    throw Problem(text::concat("its header lacks '",
                               !type     ? "descr"
                               : !layout ? "fortran_order"
                                         : "shape",
                               '\''));
  if (shape->size() != 2) {
    throw Problem(text::concat("it has the ", shape->size(), "-dimensional shape (", text::join(*shape, ", "),
                               "), but a matrix has 2 dimensions"));
  }
  return {*type, *layout, shape->front(), shape->back()};
}

std::string make_preamble(const Header& header) {
  std::string dictionary =
      text::concat("{'descr': '", native_order, header.type.kind, header.type.bytes,
                   "', 'fortran_order': ", header.layout == Layout::row_major ? "False" : "True",
                   ", 'shape': (", header.rows, ", ", header.columns, "), }");
  // NumPy starts the data at a multiple of 64, after the magic, the version, the length and a newline.
  dictionary.append(63 - (magic.size() + 4 + dictionary.size()) % 64, ' ') += '\n';
  return text::concat(magic, '\1', '\0', static_cast<char>(dictionary.size() % 256),
                      static_cast<char>(dictionary.size() / 256), dictionary);
}

}  // namespace polygpu::detail::npy
