// The commands. Each gets the words after its name, returns on success and throws otherwise
// (app/status.hpp). app/run_loop.hpp shows the shape of one that runs a job.
#pragma once

#include <string>
#include <vector>

#include "app/session.hpp"

namespace starstream::app {

using Command = void (*)(Session& session, const std::vector<std::string>& words);

void run_nbody_command(Session& session, const std::vector<std::string>& words);
void run_separation_command(Session& session, const std::vector<std::string>& words);
void run_devices_command(Session& session, const std::vector<std::string>& words);

/// The whole of main(): opens the session, runs the command, and turns its end into an exit status.
/// `name` is the program as a user types it, such as "starstream nbody".
[[nodiscard]] int run_program(Application application, const std::string& name, Command command,
                              const std::vector<std::string>& words);

}  // namespace starstream::app
