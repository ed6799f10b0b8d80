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

constexpr const char* name_of(SphericalKind kind) {
    switch (kind) {
        case SphericalKind::none: return "none";
        case SphericalKind::hernquist: return "hernquist";
        case SphericalKind::plummer: return "plummer";
    }
    return nullptr;
}

constexpr const char* name_of(DiskKind kind) {
    switch (kind) {
        case DiskKind::none: return "none";
        case DiskKind::miyamoto_nagai: return "miyamotoNagai";
        case DiskKind::freeman: return "freeman";
        case DiskKind::double_exponential: return "doubleExponential";
        case DiskKind::sech2_exponential: return "sech2Exponential";
        case DiskKind::orbiting_bar: return "orbitingBar";
        case DiskKind::exponential: return "exponential";
    }
    return nullptr;
}

constexpr const char* name_of(HaloKind kind) {
    switch (kind) {
        case HaloKind::none: return "none";
        case HaloKind::logarithmic: return "logarithmic";
        case HaloKind::triaxial: return "triaxial";
        case HaloKind::nfw: return "nfw";
        case HaloKind::nfw_mass: return "nfwmass";
        case HaloKind::hernquist: return "hernquist";
        case HaloKind::plummer: return "plummer";
        case HaloKind::wilkinson_evans: return "wilkinsonEvans";
        case HaloKind::allen_santillan: return "allenSantillan";
        case HaloKind::ninkovic: return "ninkovic";
        case HaloKind::caustic: return "caustic";
        case HaloKind::nfw_erkal: return "sphericalnfwerkal";
    }
    return nullptr;
}
// clang-format on

}  // namespace starstream::nbody
