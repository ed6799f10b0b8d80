#include "app/commands.hpp"

int main(int argc, char** argv) {
    using namespace starstream::app;
    return run_program(Application::separation, "milkyway_separation", run_separation_command,
                       {argv + 1, argv + argc});
}
