#pragma once

#include <optional>
#include <span>
#include <string>

#include "common/thread_pool.hpp"
#include "nbody/body.hpp"
#include "nbody/observation.hpp"
#include "nbody/output_settings.hpp"
#include "nbody/scoring/histogram_settings.hpp"

namespace starstream::nbody {

/// The columns that the flags of releases up to 1.90 ask for.
enum class BodyColumns {
    by_workunit,    ///< `SimpleOutput` decides
    cartesian,      ///< `-x`
    lbr_cartesian,  ///< `-b`
};

struct BodyFileFormat {
    Observation observation;
    OutputSettings output;
    std::optional<HistogramSettings> settings;  ///< without it, the full form lacks lambda and beta
    bool has_galaxy = false;                    ///< the field is a built-in potential
    bool enclosed = false;                      ///< between <bodies> and </bodies>, as under BOINC
    BodyColumns columns = BodyColumns::by_workunit;
};

/// Writes the file whole or not at all, in little memory. Throws OutputError.
void write_body_file(const std::string& path, std::span<const Body> bodies, const BodyFileFormat& format,
                     ThreadPool& threads);

}  // namespace starstream::nbody
