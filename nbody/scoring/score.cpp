#include "nbody/scoring/score.hpp"

#include <cmath>

namespace starstream::nbody {

std::vector<Term> terms_of(const Observation& observation) {
    std::vector<Term> terms = {Term::shape, Term::mass};
    if (observation.use_beta_dispersion) terms.push_back(Term::beta_dispersion);
    if (observation.use_velocity_dispersion) terms.push_back(Term::velocity_dispersion);
    if (observation.use_beta_mean) terms.push_back(Term::beta_mean);
    if (observation.use_velocity_mean) terms.push_back(Term::velocity_mean);
    if (observation.use_distance) terms.push_back(Term::distance);
    if (observation.use_proper_motion) terms.push_back(Term::proper_motion_dec);
    if (observation.use_proper_motion) terms.push_back(Term::proper_motion_ra);
    if (observation.use_momentum) terms.push_back(Term::momentum);
    return terms;
}

Score limited(Score score) {
    if (std::isnan(score.total)) {
        score.total = worst_score;
        score.terms.clear();
    }
    if (std::abs(score.total) > worst_score) score.total = worst_score;
    if (score.total == 0) score.total = best_score;
    for (TermValue& term : score.terms) {
        if (std::isinf(term.value)) term.value = worst_score;
    }
    return score;
}

}  // namespace starstream::nbody
