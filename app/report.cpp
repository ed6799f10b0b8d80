#include "app/report.hpp"

#include "app/version.hpp"
#include "common/arithmetic.hpp"
#include "common/atomic_file.hpp"

namespace starstream::app {

ReportLine failure_line(std::string_view cause) {
    constexpr std::size_t most_bytes = 1000;
    return {{"failure", cause.substr(0, most_bytes)}};
}

void write_report(const Session& session, const std::string& name, const std::vector<ReportLine>& runs) {
    std::string text;
    const auto add = [&](const ReportLine& line) {
        text += line.dump(-1, ' ', true, ReportLine::error_handler_t::replace) + '\n';
    };
    add({{"format", "starstream report"},
         {"version", 1},
         {"application", application_name(session.application())},
         {"arithmetic_version", arithmetic_version},
         {"runs", runs.size()}});
    for (const ReportLine& line : runs) add(line);
    write_file_atomically(session.resolve(name), text);
}

}  // namespace starstream::app
