#include <fmt/core.h>

#include <initializer_list>
#include <string_view>

#include "app/commands.hpp"
#include "app/flags.hpp"
#include "app/status.hpp"
#include "common/text_input.hpp"

namespace starstream::app {
namespace {

struct Subcommand {
    std::string_view name;
    Application application;
    Command command;
    std::string_view purpose;
};

const std::initializer_list<Subcommand> subcommands = {
    {"nbody", Application::nbody, run_nbody_command, "simulate a dwarf galaxy's disruption, and score it"},
    {"separation", Application::separation, run_separation_command,
     "score halo and streams against a stripe's stars"},
    {"devices", Application::tool, run_devices_command, "list the CPU and the GPUs"},
};

/// What `starstream` does when its first word is no command.
void explain(Session& session, const std::vector<std::string>& words) {
    std::string synopsis = "COMMAND [flags]\n\nCommands, each with its own --help:";
    for (const Subcommand& subcommand : subcommands) {
        synopsis += fmt::format("\n  {:<12}{}", subcommand.name, subcommand.purpose);
    }
    if (!words.empty() && words.front().starts_with('-')) {
        Flags flags(session, synopsis, Arguments::none);
        static_cast<void>(flags.parse({words.front() == "-h" ? "--help" : words.front()}));
    }
    throw InputError(fmt::format("{}\nUsage: starstream {}",
                                 words.empty() ? "no command" : "unknown command " + quote(words.front()),
                                 synopsis));
}

}  // namespace
}  // namespace starstream::app

int main(int argc, char** argv) {
    using namespace starstream::app;
    for (const Subcommand& subcommand : subcommands) {
        if (argc > 1 && argv[1] == subcommand.name) {
            return run_program(subcommand.application, fmt::format("starstream {}", subcommand.name),
                               subcommand.command, {argv + 2, argv + argc});
        }
    }
    return run_program(Application::tool, "starstream", explain, {argv + 1, argv + argc});
}
