#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "app/run_options.hpp"
#include "app/session.hpp"
#include "nbody/output/body_file.hpp"
#include "nbody/scoring/score.hpp"

namespace starstream::app {

/// A comparison of a model's histogram file with the data's.
struct MatchRequest {
    std::string model_file;
    std::vector<nbody::Term> terms;  ///< besides shape and mass
};

/// Many runs of the workunit, which are reported in one file.
struct BundleRequest {
    std::string file;  ///< empty for a single run
    std::string report;
    bool histograms = false;
};

/// The N-body command line. File names are logical: Session::resolve() gives their paths.
struct NbodyOptions {
    std::optional<std::string> script_file;
    std::vector<std::string> arguments;
    std::optional<std::uint32_t> seed;
    std::optional<std::uint32_t> draw;
    bool debug_libraries = false;

    std::optional<std::string> data_file;
    std::optional<std::string> histogram_output;
    std::optional<std::string> body_output;
    nbody::BodyColumns body_columns = nbody::BodyColumns::by_workunit;
    bool print_histogram = false;
    bool timing = false;
    std::optional<int> view_port;  ///< 0 is any free one

    BundleRequest bundle;
    bool verify = false;
    std::optional<MatchRequest> match;

    RunOptions run;
};

/// Throws InputError, or Stop after --help and the like.
[[nodiscard]] NbodyOptions parse_nbody_options(const Session& session, const std::vector<std::string>& words);

}  // namespace starstream::app
