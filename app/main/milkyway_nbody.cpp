#include "app/commands.hpp"

int main(int argc, char** argv) {
    using namespace starstream::app;
    return run_program(Application::nbody, "milkyway_nbody", run_nbody_command, {argv + 1, argv + argc});
}
