#include "compiler/source/statements.hpp"

namespace polygpu::source {
namespace {

// A chain of `else if` nests, too. The limit keeps any text from overflowing the stack.
constexpr int max_statement_depth = 500;
constexpr Span no_tokens{0, -1};

/// Reads the statements of one outermost block. It borrows the code.
class StatementReader {
 public:
  StatementReader(const Code& code, Index end) : code_(code), end_(end) {}

  std::optional<Statement> read(Index first, int depth) const {
    Index at = first;
    while (at < end_ && (code_.reads(at, {"[", "["}) || code_.reads(at, {"__device__", "{"})))
      at = code_.next(at);
    if (at >= end_ || depth > max_statement_depth) return std::nullopt;
    std::optional<Statement> statement = read_without_attributes(at, depth + 1);
    if (statement) statement->whole.first = first;
    return statement;
  }

 private:
  using Kind = Statement::Kind;

  std::optional<Statement> read_without_attributes(Index at, int depth) const {
    if (code_[at] == "{") return read_braces(at, depth);
    if (code_[at] == "do") return read_do(at, depth);
    if (is_any_of(code_[at], {"if", "switch", "for", "while"})) return read_headed(at, depth);
    if (is_any_of(code_[at], {"try", "catch"})) return read_up_to("{", Kind::simple, at);
    if (code_[at] == "case" || (code_[at].is_word() && code_[at + 1] == ":"))
      return read_up_to(":", Kind::label, at);
    return read_up_to(";", Kind::simple, at);
  }

  std::optional<Statement> read_up_to(std::string_view ender, Kind kind, Index first) const {
    for (Index at = first; at < end_ && code_.partner(at) >= at; at = code_.next(at)) {
      if (kind == Kind::label && code_[at] == "?") break;
      if (code_[at] != ender) continue;
      const Span whole{first, code_.partner(at)};
      // A `catch` must stay beside its `try`, so neither is looked into.
      return Statement{kind, whole, ender == ";" ? whole : no_tokens, {}};
    }
    return std::nullopt;
  }

  std::optional<Statement> read_braces(Index brace, int depth) const {
    Statement block{Kind::block, {brace, code_.partner(brace)}, no_tokens, {}};
    if (block.whole.last == brace) return std::nullopt;
    for (Index at = brace + 1; at < block.whole.last; at = block.parts.back().whole.last + 1) {
      std::optional<Statement> part = read(at, depth);
      if (!part || part->whole.last >= block.whole.last) return std::nullopt;
      block.parts.push_back(std::move(*part));
    }
    return block;
  }

  /// Reads the statement that `outer` steers, and extends `outer` over it.
  bool add_part(Statement& outer, Index first, int depth) const {
    std::optional<Statement> part = read(first, depth);
    if (!part || part->kind == Kind::label || code_[first] == "try") return false;
    outer.whole.last = part->whole.last;
    outer.parts.push_back(std::move(*part));
    return true;
  }

  std::optional<Statement> read_headed(Index keyword, int depth) const {
    const Index open = keyword + (code_[keyword + 1] == "constexpr" ? 2 : 1);
    const Kind kind = is_any_of(code_[keyword], {"for", "while"}) ? Kind::loop : Kind::branch;
    Statement statement{kind, {keyword, keyword}, {open, code_.partner(open)}, {}};
    if (code_[open] != "(" || !add_part(statement, code_.next(open), depth)) return std::nullopt;
    const bool has_else = code_[keyword] == "if" && code_[statement.whole.last + 1] == "else";
    if (has_else && !add_part(statement, statement.whole.last + 2, depth)) return std::nullopt;
    return statement;
  }

  std::optional<Statement> read_do(Index keyword, int depth) const {
    Statement statement{Kind::loop, {keyword, keyword}, no_tokens, {}};
    if (!add_part(statement, keyword + 1, depth)) return std::nullopt;
    const Index open = statement.whole.last + 2;
    if (!code_.reads(open - 1, {"while", "("}) || code_[code_.next(open)] != ";") return std::nullopt;
    statement.own = {open, code_.partner(open)};
    statement.whole.last = code_.next(open);
    if (is_any_of(code_[open + 1], {"0", "false"}) && code_[open + 2] == ")") statement.kind = Kind::branch;
    return statement;
  }

  const Code& code_;
  Index end_;
};

}  // namespace

std::optional<Statement> read_block(const Code& code, Index brace) {
  return StatementReader(code, code.partner(brace)).read(brace, 0);
}

bool opens_lambda(const Code& code, Index bracket) {
  const Token& before = code[bracket - 1];
  const bool follows_operand = before.kind == Token::Kind::punctuation
                                   ? is_any_of(before, {")", "]", ">", "*", "&"})
                                   : !is_any_of(before, {"return", "else", "do"});
  return code[bracket] == "[" && code[bracket + 1] != "[" && before != "[" && !follows_operand;
}

std::optional<Span> lambda_body(const Code& code, Index bracket) {
  if (!opens_lambda(code, bracket)) return std::nullopt;
  for (Index at = code.next(bracket); at < code.size() && code.partner(at) >= at; at = code.next(at)) {
    if (code[at] == "<") at = code.other_angle(at).value_or(at);
    if (is_any_of(code[at], {";", ",", "="})) break;
    if (code[at] == "{") return Span{at, code.partner(at)};
  }
  return std::nullopt;
}

bool is_operator(const Code& code, Index first, std::string_view spelling) {
  return code[first] == spelling.substr(0, 1) && code[first + 1] == spelling.substr(1) &&
         code.touches_next(first);
}

bool is_assignment(const Code& code, Index index) {
  if (code[index] != "=" || is_operator(code, index, "==")) return false;
  if (is_operator(code, index - 2, "<<") || is_operator(code, index - 2, ">>")) return true;
  return !is_any_of(code[index - 1], {"=", "!", "<", ">"}) || !code.touches_next(index - 1);
}

}  // namespace polygpu::source
