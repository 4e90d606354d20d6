// Assumptions about warps. They are told by their usual spellings, so each finding is a suspicion.
#include <cctype>
#include <map>
#include <utility>

#include "checks.hpp"

namespace port {
namespace {

using namespace polygpu::source;

std::string to_lowercase(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(),
                         [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  return lower;
}

bool mentions(const Token& token, std::string_view part) {
  return token.is_word() && to_lowercase(token.text).find(part) != std::string::npos;
}

/// Whether it is one of these numbers, with or without a `u`.
bool is_one_of_numbers(const Token& token, std::initializer_list<std::string_view> values) {
  if (token.kind != Token::Kind::number) return false;
  std::string digits = to_lowercase(token.text);
  if (digits.ends_with('u')) digits.pop_back();
  return std::ranges::count(values, digits) != 0;
}

bool is_lane_function(const Token& token) {
  return token.text.starts_with("__shfl") || token.text.starts_with("__ballot") ||
         token.text.starts_with("__match_") || token.text.starts_with("__reduce_") ||
         is_any_of(token, {"__any_sync", "__all_sync", "__syncwarp", "__activemask"});
}

bool yields_lanes(const Token& token) {
  return token.text.starts_with("__ballot") || token.text.starts_with("__match_") || token == "__activemask";
}

/// As far as the nearest semicolons or braces, within reason.
Span statement_around(const Code& code, Index index) {
  constexpr Index reach = 60;  // in tokens, so that a long table of numbers does not take quadratic time
  const auto is_inside = [&](Index at) {
    return at >= 0 && at < code.size() && std::abs(at - index) < reach &&
           !is_any_of(code[at], {";", "{", "}"});
  };
  Span span{index, index};
  while (is_inside(span.first - 1)) --span.first;
  while (is_inside(span.last + 1)) ++span.last;
  return span;
}

template <class Test>
bool has_token(const Code& code, Span span, Test test) {
  for (Index index = span.first; index <= span.last; ++index) {
    if (test(code[index])) return true;
  }
  return false;
}

/// The width that the number at `index` takes a warp to have, or 0.
int assumed_width(const Code& code, Index index) {
  const auto is_about_warps = [](const Token& token) {
    return mentions(token, "warp") || mentions(token, "lane") || mentions(token, "wave");
  };
  const Token& before = code[index - 1];
  const Token& named = is_any_of(before, {"=", "("}) ? code[index - 2] : before;
  const bool names_width =
      is_about_warps(named) && !mentions(named, "warps_") && !mentions(named, "per") &&
      (mentions(named, "size") || mentions(named, "width") || to_lowercase(named.text) == "warp");
  const Span statement = statement_around(code, index);
  const bool splits_threads = has_token(code, statement, is_about_warps) ||
                              code.reads(index - 4, {"threadIdx", ".", "x"}) ||
                              code.reads(index - 5, {"threadIdx", ".", "x", ">"});
  const bool shifts = code.reads(index - 2, {">", ">"});
  // A thread's number is split into warp and lane by % or / the width, & one less than it, or >> its bits.
  const auto assumes = [&](std::string_view width, std::string_view less_one, std::string_view hex,
                           std::string_view bits) {
    if (is_one_of_numbers(code[index], {width}))
      return names_width || (is_any_of(before, {"%", "/"}) && splits_threads);
    return splits_threads && ((before == "&" && is_one_of_numbers(code[index], {less_one, hex})) ||
                              (shifts && is_one_of_numbers(code[index], {bits})));
  };
  if (assumes("32", "31", "0x1f", "5")) return 32;
  if (assumes("64", "63", "0x3f", "6") && (names_width || has_token(code, statement, is_about_warps)))
    return 64;

  // A reduction by shuffles starts at a distance of half the warp, in a loop or written out.
  constexpr Index loop_body_reach = 12;  // tokens after the loop's head in which its shuffle is looked for
  const Index loop = statement.first;
  const bool starts_shuffle_loop =
      code.reads(loop, {"for", "("}) && before == "=" &&
      has_token(code, {code.partner(loop + 1), code.partner(loop + 1) + loop_body_reach}, is_lane_function);
  const bool is_shuffle_distance = before == "," && code[index + 1] == ")" &&
                                   is_lane_function(code[code.partner(index + 1) - 1]) &&
                                   (mentions(code[code.partner(index + 1) - 1], "down") ||
                                    mentions(code[code.partner(index + 1) - 1], "xor"));
  if (starts_shuffle_loop && is_one_of_numbers(code[index], {"32"})) return 64;
  if ((starts_shuffle_loop || is_shuffle_distance) && is_one_of_numbers(code[index], {"16"})) return 32;
  return 0;
}

void check_width(const Code& code, Index index, std::vector<Finding>& findings) {
  if (!is_one_of_numbers(code[index], {"5", "6", "16", "31", "32", "63", "64", "0x1f", "0x3f"})) return;
  const int width = assumed_width(code, index);
  if (width == 32)
    findings.push_back({code[index].line, "warp-size", Effect::may_go_wrong, hip,
                        "a warp is taken to be 32 wide, but most AMD GPUs have 64 lanes; use warpSize"});
  if (width == 64)
    findings.push_back(
        {code[index].line, "warp-size", Effect::may_go_wrong, all,
         "a warp is taken to be 64 wide, but NVIDIA's and Radeons have 32 lanes; use warpSize"});
}

void check_mask(const Code& code, Index index, std::vector<Finding>& findings) {
  const auto report = [&](const char* message) {
    findings.push_back({code[index].line, "lane-mask", Effect::may_go_wrong, hip, message});
  };
  if (code[index].kind == Token::Kind::number) {
    const bool is_argument = code[index - 1] == "(" && is_lane_function(code[index - 2]);
    const bool is_named =
        mentions(code[index - 1], "mask") ||
        (code[index - 1] == "=" && mentions(code[index - 2], "full") && mentions(code[index - 2], "mask"));
    if (to_lowercase(code[index].text).find("ll") == std::string::npos &&
        (is_argument || (is_named && is_one_of_numbers(code[index], {"0xffffffff"}))))
      report(
          "a 32-bit lane mask; on most AMD GPUs the operation will span 64 lanes, so check that the code "
          "around it allows for that");
    if (is_one_of_numbers(code[index], {"1"}) && code.reads(index + 1, {"<", "<"}) &&
        mentions(code[index + 3], "lane"))
      report("a lane's bit is made in 32 bits; shift 1ULL");
  } else if (yields_lanes(code[index])) {
    const Span start{statement_around(code, index).first, index};
    const auto is_narrow_type = [](const Token& token) {
      return is_any_of(
          token, {"unsigned", "int", "uint", "uint32_t", "int32_t", "__popc", "__ffs", "__clz", "__brev"});
    };
    if (has_token(code, start, is_narrow_type) && !code.has(start, "long"))
      report("a set of lanes is cut to 32 bits; use unsigned long long, __popcll and __ffsll");
  }
}

/// A read or a write of an array's element.
struct ElementAccess {
  std::string subscript;
  bool writes;
};

/// `index` is the array's name.
ElementAccess element_access_at(const Code& code, Index index) {
  const Index close = code.partner(index + 1);
  const bool assigns = code[close + 1] == "=" && code[close + 2] != "=";
  std::string subscript = code.spelling({index + 2, close - 1});
  std::erase(subscript, ' ');
  return {subscript,
          assigns || (is_any_of(code[close + 1], {"+", "-", "*", "|", "&", "^"}) && code[close + 2] == "=")};
}

/// The statement that `if (thread < 32)` guards, if that starts at `index`.
std::optional<Span> first_warp_only(const Code& code, Index index) {
  const Index close = code.partner(index + 1);
  const bool is_guard =
      code.reads(index, {"if", "("}) && code[close - 2] == "<" &&
      (is_one_of_numbers(code[close - 1], {"32", "64"}) || mentions(code[close - 1], "warp"));
  return is_guard ? std::optional(Span{close + 1, code.partner(close + 1)}) : std::nullopt;
}

// One statement writes an element, and a later one reads another, with no barrier between. Volatile memory or
// a guard for the first warp shows that the author counted on lockstep.
void check_lockstep(const Code& code, const Function& function, std::vector<Finding>& findings) {
  std::set<std::string_view> volatiles;
  // By array, the subscript of its last write: in the statements since the last barrier, and in this
  // statement.
  std::map<std::string_view, std::string> written, being_written;
  Span guarded{-1, -1};
  for (Index index = function.head.first; index < function.body.last; ++index) {
    const Token& token = code[index];
    if (token == "volatile") {
      Index end = index;
      while (end < function.body.last && !is_any_of(code[end], {"=", ",", ")", ";", "["})) ++end;
      volatiles.insert(code[end - 1].text);
    }
    if (const auto guard = first_warp_only(code, index)) guarded = *guard;
    if (token == ";") {
      being_written.merge(written);
      written = std::exchange(being_written, {});
    }
    if (mentions(token, "sync") || mentions(token, "barrier") || mentions(token, "fence")) written.clear();
    if (!function.body.contains(index) || !token.is_word() || code[index + 1] != "[" ||
        !(volatiles.contains(token.text) || guarded.contains(index)))
      continue;

    const ElementAccess access = element_access_at(code, index);
    const auto earlier = written.find(token.text);
    if (access.writes) being_written[token.text] = access.subscript;
    if (access.writes || earlier == written.end() || earlier->second == access.subscript) continue;
    findings.push_back({token.line, "warp-synchronous", Effect::may_go_wrong, all,
                        '\'' + std::string(token.text) +
                            "' is read after other lanes wrote it, with no barrier between; add "
                            "__syncwarp(). The simulator gives a wrong answer"});
    return;
  }
}

}  // namespace

void check_warps(const Code& code, const Outline& outline, std::vector<Finding>& findings) {
  for (Index index = 0; index < code.size(); ++index) {
    check_width(code, index, findings);
    check_mask(code, index, findings);
  }
  for (const Function& function : outline.functions) check_lockstep(code, function, findings);
}

}  // namespace port
