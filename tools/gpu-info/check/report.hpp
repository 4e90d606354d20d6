// The forms in which `check` gives its result. Each takes the reports of all nodes, of which there is at
// least one.
#pragma once

#include "gpu-info/check/survey.hpp"

/// A check that was interrupted has not passed.
bool has_passed(const NodeReport& report);
Findings findings_about(const NodeReport& report, const Subject& subject);
/// "gpu017 (rank 3)"
std::string name_of_node(const NodeReport& report);

Json to_json(const NodeReport& report);
NodeReport node_report_from_json(const Json& json);

void print_reports(const std::vector<NodeReport>& reports);
Json reports_json(const std::vector<NodeReport>& reports, Level level);
std::string reports_as_junit(const std::vector<NodeReport>& reports);
