// The file of --report: what a bundle's runs gave, with every bit, for a search to read.
// docs/file-formats.md has the format. Two hosts must write the same bytes.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "app/session.hpp"

namespace starstream::app {

using ReportLine = nlohmann::ordered_json;

/// The line of a run that has no result. A script's own message is cut, since it can be of any length.
[[nodiscard]] ReportLine failure_line(std::string_view cause);

/// Writes a header and then `runs`, to the file of that logical name. Throws OutputError.
void write_report(const Session& session, const std::string& name, const std::vector<ReportLine>& runs);

}  // namespace starstream::app
