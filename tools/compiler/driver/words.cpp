#include "compiler/driver/words.hpp"

#include <cctype>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <utility>

namespace polygpu::driver {
namespace {

bool is_space(char c) { return std::isspace(static_cast<unsigned char>(c)) != 0; }

std::string shell_word(const std::string& word) {
  const auto is_plain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
           std::string_view("+,-./:=@_").find(c) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "\"";
  for (const char c : word) {
    if (c == '"' || c == '\\' || c == '$' || c == '`') quoted += '\\';
    quoted += c;
  }
  return quoted + '"';
}

}  // namespace

Command shell_words(std::string_view text) {
  Command words;
  bool is_in_word = false;
  char open_quote = '\0';
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const std::string_view rest = text.substr(at + 1);
    if (open_quote == '\0' &&
        (is_space(c) || (c == '\\' && (rest.starts_with('\n') || rest.starts_with("\r\n"))))) {
      is_in_word = false;
      continue;
    }
    if (!std::exchange(is_in_word, true)) words.emplace_back();
    const bool escapes = c == '\\' && !rest.empty() &&
                         (open_quote == '\0' || (open_quote == '"' && rest.find_first_of("\"\\$`") == 0));
    if (escapes) {
      words.back() += text[++at];
    } else if (open_quote == '\0' && (c == '"' || c == '\'')) {
      open_quote = c;
    } else if (open_quote != '\0' && c == open_quote) {
      open_quote = '\0';
    } else {
      words.back() += c;
    }
  }
  if (open_quote != '\0') throw UsageError("a quote is not closed in: " + words.back());
  return words;
}

std::string shell_line(const Command& words) {
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + shell_word(word);
  return line;
}

Command comma_list(std::string_view text) {
  Command items(1);
  bool is_in_quotes = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text.substr(at).starts_with("\\,")) {
      items.back() += text[++at];
    } else if (text.substr(at).starts_with("\\\"")) {
      items.back() += text.substr(at++, 2);
    } else if (text[at] == ',' && !is_in_quotes) {
      items.emplace_back();
    } else {
      if (text[at] == '"') is_in_quotes = !is_in_quotes;
      items.back() += text[at];
    }
  }
  std::erase(items, "");
  return items;
}

Command words_of_variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): there is one thread
  return shell_words(value != nullptr ? value : "");
}

Command words_of_options_file(const std::string& path, int depth) {
  if (depth > deepest_options_file) throw UsageError("the options file '" + path + "' leads back to itself");
  if (!std::ifstream(path) || std::filesystem::is_directory(path))
    throw UsageError("cannot read the options file '" + path + "'");
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  std::string text = os::read_file(path);
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  if (text.find('\0') != std::string::npos)
    throw UsageError("the options file '" + path + "' is not UTF-8 text");
  return shell_words(text);
}

std::optional<Language> language_of(const std::string& path) {
  if (path.ends_with(".cu")) return Language::cuda;
  if (path.ends_with(".hip")) return Language::hip;
  if (path.ends_with(".c")) return Language::c;
  for (const char* extension : {".cpp", ".cc", ".cxx", ".c++", ".C"}) {
    if (path.ends_with(extension)) return Language::cxx;
  }
  return std::nullopt;
}

}  // namespace polygpu::driver
