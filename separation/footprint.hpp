// Whether a catalogue belongs to a stripe. The likelihood is normalised over the stripe's volume, so it
// is wrong for stars elsewhere.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "separation/model/model.hpp"
#include "separation/model/stars.hpp"

namespace starstream::separation {

class Footprint {
public:
    /// `name` stands for the stars in messages.
    Footprint(const Survey& survey, std::span<const Star> stars, std::string name);

    /// Throws InputError if more stars are outside the stripe than a few strays.
    void refuse_foreign_stars() const;

    /// Logs a warning for the stars outside the stripe, and one for those in its cuts.
    void warn_of_strays() const;

private:
    [[nodiscard]] std::string describe_outside() const;

    std::string name_;
    int wedge_;
    std::size_t stars_;
    std::size_t outside_ = 0;
    std::size_t outside_mu_ = 0;
    std::size_t outside_nu_ = 0;
    std::size_t outside_magnitudes_ = 0;
    std::size_t in_cuts_ = 0;
};

}  // namespace starstream::separation
