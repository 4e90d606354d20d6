#include "compiler/ptx/asm_statement.hpp"

namespace polygpu::ptx {
namespace {

using namespace polygpu::source;

/// What a string literal stands for. Assembly has no use for escapes other than blanks and quotes.
std::string content_of(std::string_view literal) {
  if (literal.starts_with('R')) {
    const std::size_t open = literal.find('('), close = literal.rfind(')');
    return open < close && close != literal.npos ? std::string(literal.substr(open + 1, close - open - 1))
                                                 : "";
  }
  std::string content;
  for (std::size_t at = 1; at + 1 < literal.size(); ++at) {
    if (literal[at] != '\\') {
      content += literal[at];
      continue;
    }
    const char escaped = literal[++at];
    if (escaped == 'n') {
      content += '\n';
    } else if (std::string_view("trvf").find(escaped) != std::string_view::npos) {
      content += ' ';
    } else if (escaped != '\n') {
      content += escaped;
    }
  }
  return content;
}

/// Joins the literals from `at` on, and moves `at` past them.
std::optional<std::string> read_literals(const Code& code, Index& at) {
  if (code[at].kind != Token::Kind::literal) return std::nullopt;
  std::string joined;
  for (; code[at].kind == Token::Kind::literal; ++at) joined += content_of(code[at].text);
  return joined;
}

}  // namespace

std::optional<AsmStatement> asm_statement_at(const Code& code, Index index) {
  if (!is_any_of(code[index], {"asm", "__asm", "__asm__"})) return std::nullopt;
  Index open = index + 1;
  while (is_any_of(code[open], {"volatile", "__volatile", "__volatile__", "inline", "__inline__"})) ++open;
  Index at = open + 1;
  const std::optional<std::string> text = read_literals(code, at);
  if (code[open] != "(" || code.partner(open) < at || !text) return std::nullopt;

  AsmStatement statement{{index, code.partner(open)}, *text, {}, open != index + 1};
  // %= makes a label unique to the statement, which each label is anyway.
  for (std::size_t found = 0; (found = statement.text.find("%=", found)) != std::string::npos;)
    statement.text.erase(found, 2);
  while (at < statement.whole.last) {
    if (is_any_of(code[at], {":", "::", ",", "["})) {
      at = code.next(at);
      continue;
    }
    const std::optional<std::string> name = read_literals(code, at);
    if (!name) return std::nullopt;
    if (code[at] == "(") {
      statement.bindings.push_back({*name, {at, code.partner(at)}});
      at = code.next(at);
    } else if (*name == "memory") {
      statement.clobbers_memory = true;
    }
  }
  return statement;
}

}  // namespace polygpu::ptx
