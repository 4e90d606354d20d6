// nvcc and hipcc compile a file twice, and only the device's pass sees __CUDA_ARCH__. Here one program must
// serve both, so the host's text gets the device's function bodies.
#include <map>

#include "compiler/rewrite/device_bounds.hpp"
#include "compiler/rewrite/rewrite.hpp"
#include "compiler/source/edits.hpp"
#include "compiler/source/outline.hpp"

namespace polygpu::rewrite {
namespace {

using namespace polygpu::source;

/// One pass's text, with its outermost device functions.
struct CompilerPass {
  explicit CompilerPass(std::string_view text) : code(text), outline(outline_of(code)) {
    for (const Function& function : outline.functions) {
      if (functions.empty() || function.head.first > functions.back().body.last)
        functions.push_back(function);
    }
  }

  /// The span's text, behind a line marker for where it came from.
  [[nodiscard]] std::string excerpt(Span span) const {
    return code.place(span.first).marker() +
           std::string(code[span.first].text.begin(), code[span.last].text.end());
  }

  Code code;
  Outline outline;
  std::vector<Function> functions;
};

using SourceLine = std::pair<std::string_view, std::size_t>;

SourceLine source_line_of(const Code& code, Index index) {
  const Place place = code.place(index);
  return {place.file, place.line};
}

/// Owns both passes, and edits the host's text. A function of the device's pass is matched with the host's
/// that ends on the same source line, or else with one that has the same name and parameters.
class PassMerger {
 public:
  PassMerger(std::string_view host, std::string_view device)
      : host_(host), device_(device), edits_(host_.code) {
    for (const Function& function : host_.functions)
      unmatched_.emplace(source_line_of(host_.code, function.body.last), &function);
    for (Index index = 0; index < host_.code.size(); ++index) {
      if (starts_declaration(host_.code, index))
        declarations_.emplace(source_line_of(host_.code, index), index);
    }
  }

  std::string run() {
    std::vector<const Function*> device_only;
    for (const Function& function : device_.functions) {
      const auto counterpart = unmatched_.lower_bound(source_line_of(device_.code, function.body.last));
      if (counterpart != unmatched_.end() &&
          counterpart->first == source_line_of(device_.code, function.body.last)) {
        merge_bodies(*unmatched_.extract(counterpart).mapped(), function);
      } else {
        device_only.push_back(&function);
      }
    }
    for (const Function* function : device_only) insert_device_only(*function);
    take_device_bounds({host_.code, host_.outline}, {device_.code, device_.outline}, edits_);
    return edits_.apply();
  }

 private:
  static bool starts_declaration(const Code& code, Index index) {
    return is_any_of(code[index - 1], {";", "{", "}"});
  }

  void merge_bodies(const Function& on_host, const Function& on_device) {
    if (host_.code.spelling(on_host.body) == device_.code.spelling(on_device.body)) return;
    const std::string device_body =
        device_.excerpt(on_device.body) + host_.code.place(on_host.body.first).marker();
    if (on_host.side == Function::Side::both) {
      edits_.insert_before(on_host.body.first,
                           "{ if (::polygpu::sim::is_device_side()) __device__" + device_body + "else ");
      edits_.insert_after(on_host.body.last, "}");
    } else {
      edits_.erase(on_host.body);
      edits_.insert_before(on_host.body.first, device_body);
    }
  }

  /// For a function in a preprocessor branch that the host's pass did not take. If the other branch had no
  /// counterpart, it goes before the next declaration that both passes have.
  void insert_device_only(const Function& function) {
    const auto counterpart =
        std::ranges::find(unmatched_, signature_of(device_, function),
                          [&](const auto& entry) { return signature_of(host_, *entry.second); });
    if (counterpart != unmatched_.end())
      return merge_bodies(*unmatched_.extract(counterpart).mapped(), function);
    // Only the host's pass may have left out the qualifiers.
    if (declarations_.contains(source_line_of(device_.code, function.head.first)) || !function.name) return;

    for (Index next = function.body.last + 1; next < device_.code.size(); next = device_.code.next(next)) {
      const auto follower = declarations_.find(source_line_of(device_.code, next));
      if (follower == declarations_.end()) continue;
      return edits_.insert_before(follower->second,
                                  device_.excerpt({function.head.first, function.body.last}) +
                                      host_.code.place(follower->second).marker());
    }
    edits_.insert_after(host_.code.size() - 1, device_.excerpt({function.head.first, function.body.last}));
  }

  /// The function's name and parameters, as they are spelled.
  static std::string signature_of(const CompilerPass& pass, const Function& function) {
    return pass.code.spelling(
        {function.name ? function.name->first : function.head.first, function.parameters.last});
  }

  CompilerPass host_, device_;
  Edits edits_;
  std::multimap<SourceLine, const Function*> unmatched_;  ///< The host's, by the line that they end on.
  std::map<SourceLine, Index> declarations_;              ///< The host's first on each line.
};

}  // namespace

std::string with_device_side(std::string_view host, std::string_view device) {
  if (Code(host).size() == 0) return std::string(host);
  return PassMerger(host, device).run();
}

}  // namespace polygpu::rewrite
