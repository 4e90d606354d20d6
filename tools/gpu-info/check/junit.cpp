// The result as JUnit's XML: a suite for each node, and a case for the machine, each device and each link.
#include <algorithm>

#include "gpu-info/check/report.hpp"
#include "gpu-info/terminal.hpp"

namespace {

std::string xml_text(const std::string& text) {
  const std::map<char, const char*> entities{{'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'"', "&quot;"}};
  std::string escaped;
  for (const char letter : printable(text))
    escaped += entities.contains(letter) ? entities.at(letter) : std::string(1, letter);
  return escaped;
}

/// Collects the cases of one node.
class JunitSuite {
 public:
  explicit JunitSuite(const std::string& name) : name_(xml_text(name)) {}

  void add_case(const std::string& name, const Findings& findings) {
    std::string text;
    for (const Finding& finding : findings)
      text += xml_text(name_of(finding.subject) + ": " + describe(finding)) + '\n';
    const auto message_of = [](const Finding& finding) {
      return " message=\"" + xml_text(title_of(finding.cause)) + '"';
    };
    const auto fault = std::ranges::find_if(findings, is_fault);
    const auto omission = std::ranges::find_if(findings, [](const Finding& finding) {
      return finding.cause == Cause::busy || finding.cause == Cause::not_tested;
    });
    std::string body;
    if (fault != findings.end()) {
      ++failures_;
      body = std::string("<failure type=\"") + name_of(fault->cause) + '"' + message_of(*fault) + '>' + text +
             "</failure>";
    } else if (omission != findings.end()) {
      ++skipped_;
      body = "<skipped" + message_of(*omission) + '>' + text + "</skipped>";
    } else if (!text.empty()) {
      body = "<system-out>" + text + "</system-out>";
    }
    add_element(name, body);
  }

  void add_interruption() {
    ++errors_;
    add_element("whole check", "<error message=\"it was interrupted\"/>");
  }

  [[nodiscard]] std::string xml() const {
    const auto attribute = [](const char* name, int count) {
      return std::string(" ") + name + "=\"" + std::to_string(count) + '"';
    };
    return "  <testsuite name=\"" + name_ + '"' + attribute("tests", tests_) +
           attribute("failures", failures_) + attribute("errors", errors_) + attribute("skipped", skipped_) +
           ">\n" + cases_ + "  </testsuite>\n";
  }

 private:
  void add_element(const std::string& name, const std::string& body) {
    ++tests_;
    cases_ +=
        "    <testcase classname=\"" + name_ + "\" name=\"" + xml_text(name) + "\">" + body + "</testcase>\n";
  }

  std::string name_, cases_;
  int tests_ = 0, failures_ = 0, errors_ = 0, skipped_ = 0;
};

}  // namespace

std::string reports_as_junit(const std::vector<NodeReport>& reports) {
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"gpu-info check\">\n";
  for (const NodeReport& report : reports) {
    JunitSuite suite(reports.size() == 1 ? report.node.host : name_of_node(report));
    Findings of_machine = report.findings;
    std::erase_if(of_machine, [](const Finding& finding) { return finding.subject.device.has_value(); });
    suite.add_case("machine", of_machine);
    for (const DeviceRecord& device : report.node.devices)
      suite.add_case(name_of(Subject{device.index}) + ": " + device.name,
                     findings_about(report, {device.index}));
    for (const LinkRecord& link : report.node.links)
      suite.add_case(name_of(Subject{link.from, link.to}), findings_about(report, {link.from, link.to}));
    if (report.is_interrupted) suite.add_interruption();
    xml += suite.xml();
  }
  return xml + "</testsuites>\n";
}
