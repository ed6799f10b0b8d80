// What workunits call each kind of thing. A number that is no enumerator has a null name.
#pragma once

#include "nbody/context.hpp"
#include "nbody/potentials/potential.hpp"

namespace starstream::nbody {

// clang-format off
constexpr const char* name_of(Criterion criterion) {
    switch (criterion) {
        case Criterion::exact: return "Exact";
        case Criterion::tree_code: return "TreeCode";
        case Criterion::sw93: return "SW93";
        case Criterion::bh86: return "BH86";
    }
    return nullptr;
}

constexpr const char* name_of(LmcProfile profile) {
    switch (profile) {
        case LmcProfile::plummer: return "Plummer";
        case LmcProfile::hernquist: return "Hernquist";
        case LmcProfile::cut_off: return "Hernquist with a cut-off";
    }
    return nullptr;
}
// clang-format on

}  // namespace starstream::nbody
