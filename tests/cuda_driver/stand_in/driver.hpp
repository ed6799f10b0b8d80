// A stand-in for NVIDIA's driver with two cards. It runs no kernel, but holds its caller to the driver's
// rules.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace stand_in {

struct Launch {
    std::string kernel;
    unsigned groups;
    unsigned group_size;
    int first_argument;
    bool operator==(const Launch&) const = default;
};

struct State {
    std::vector<Launch> launches;
    std::map<const void*, const void*> live;  ///< each handle, and the context that it belongs to
    int graph_launches = 0;
    int modules = 0;
};

State& state();

}  // namespace stand_in
