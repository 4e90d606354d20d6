// nvcc and hipcc compile a file twice, and only the device's pass sees __CUDA_ARCH__. Here one program must
// serve both, so the host's text gets the device's function bodies.
#include <map>

#include "compiler/rewrite/edits.hpp"
#include "compiler/rewrite/rewrite.hpp"
#include "compiler/source/outline.hpp"

namespace polygpu::rewrite {
namespace {

using namespace polygpu::source;

/// One pass's text, with its outermost device functions.
struct Pass {
  explicit Pass(std::string_view text) : code(text) {
    const Outline outline = outline_of(code);
    for (const Function& function : outline.functions) {
      if (functions.empty() || function.head.first > functions.back().body.last)
        functions.push_back(function);
    }
  }

  /// With its line markers.
  [[nodiscard]] std::string excerpt(Span span) const {
    return code.place(span.first).marker() +
           std::string(code[span.first].text.begin(), code[span.last].text.end());
  }

  Code code;
  std::vector<Function> functions;
};

using Line = std::pair<std::string_view, std::size_t>;

Line line_of(const Code& code, Index index) {
  const Place place = code.place(index);
  return {place.file, place.line};
}

class Merger {
 public:
  Merger(std::string_view host, std::string_view device) : host_(host), device_(device), edits_(host_.code) {
    for (const Function& function : host_.functions)
      unmatched_.emplace(line_of(host_.code, function.body.last), &function);
    for (Index index = 0; index < host_.code.size(); ++index) {
      if (starts_declaration(host_.code, index)) declarations_.emplace(line_of(host_.code, index), index);
    }
  }

  std::string run() {
    std::vector<const Function*> device_alone;
    for (const Function& function : device_.functions) {
      const auto twin = unmatched_.lower_bound(line_of(device_.code, function.body.last));
      if (twin != unmatched_.end() && twin->first == line_of(device_.code, function.body.last)) {
        merge_bodies(*unmatched_.extract(twin).mapped(), function);
      } else {
        device_alone.push_back(&function);
      }
    }
    for (const Function* function : device_alone) place(*function);
    return edits_.apply();
  }

 private:
  static bool starts_declaration(const Code& code, Index index) {
    return is_any_of(code[index - 1], {";", "{", "}"});
  }

  void merge_bodies(const Function& ours, const Function& theirs) {
    if (host_.code.spelling(ours.body) == device_.code.spelling(theirs.body)) return;
    const std::string device_body = device_.excerpt(theirs.body) + host_.code.place(ours.body.first).marker();
    if (ours.side == Function::Side::both) {
      edits_.insert_before(ours.body.first,
                           "{ if (::polygpu::sim::is_device_side()) __device__" + device_body + "else ");
      edits_.insert_after(ours.body.last, "}");
    } else {
      edits_.erase(ours.body);
      edits_.insert_before(ours.body.first, device_body);
    }
  }

  /// A function in a branch that the host's pass did not take. The other branch may have had its twin.
  void place(const Function& function) {
    const auto twin = std::ranges::find(unmatched_, parameters_of(device_, function), [&](const auto& entry) {
      return parameters_of(host_, *entry.second);
    });
    if (twin != unmatched_.end()) return merge_bodies(*unmatched_.extract(twin).mapped(), function);
    // Only the host's pass may have left out the qualifiers.
    if (declarations_.contains(line_of(device_.code, function.head.first)) || !function.name) return;

    for (Index next = function.body.last + 1; next < device_.code.size(); next = device_.code.next(next)) {
      const auto follower = declarations_.find(line_of(device_.code, next));
      if (follower == declarations_.end()) continue;
      return edits_.insert_before(follower->second,
                                  device_.excerpt({function.head.first, function.body.last}) +
                                      host_.code.place(follower->second).marker());
    }
    edits_.insert_after(host_.code.size() - 1, device_.excerpt({function.head.first, function.body.last}));
  }

  /// With the name before them.
  static std::string parameters_of(const Pass& pass, const Function& function) {
    return pass.code.spelling(
        {function.name ? function.name->first : function.head.first, function.parameters.last});
  }

  Pass host_, device_;
  Edits edits_;
  std::multimap<Line, const Function*> unmatched_;  ///< The host's, by the line that they end on.
  std::map<Line, Index> declarations_;              ///< The host's first on each line.
};

}  // namespace

std::string with_device_side(std::string_view host, std::string_view device) {
  return Code(host).size() == 0 ? std::string(host) : Merger(host, device).run();
}

}  // namespace polygpu::rewrite
