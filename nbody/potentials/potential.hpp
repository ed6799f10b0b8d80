// The Galaxy as a workunit describes it. A member that a model has no key for is 0.
// Checkpoints store the kinds by number, so a new one goes last.
#pragma once

namespace starstream::nbody {

enum class SphericalKind { none, hernquist, plummer };

struct Spherical {
    SphericalKind kind = SphericalKind::none;
    double mass = 0;
    double scale = 0;

    bool operator==(const Spherical&) const = default;
};

enum class DiskKind {
    none,
    miyamoto_nagai,
    freeman,
    double_exponential,
    sech2_exponential,
    orbiting_bar,
    exponential
};

struct Disk {
    DiskKind kind = DiskKind::none;
    double mass = 0;
    double scale_length = 0;
    double scale_height = 0;
    double pattern_speed = 0;  ///< rad/Gyr
    double start_angle = 0;    ///< rad

    bool operator==(const Disk&) const = default;
};

enum class HaloKind {
    none,
    logarithmic,
    triaxial,
    nfw,
    nfw_mass,
    hernquist,
    plummer,
    wilkinson_evans,
    allen_santillan,
    ninkovic,
    caustic,
    nfw_erkal
};

struct Halo {
    HaloKind kind = HaloKind::none;
    double vhalo = 0;  ///< kpc/Gyr
    double scale_length = 0;
    double flatten_x = 0;
    double flatten_y = 0;
    double flatten_z = 0;
    double triax_angle = 0;  ///< degrees
    double c1 = 0;           ///< c1 to c3 follow from the flattenings and the angle
    double c2 = 0;
    double c3 = 0;
    double mass = 0;
    double gamma = 0;
    double lambda = 0;  ///< the truncation radius
    double rho0 = 0;

    bool operator==(const Halo&) const = default;
};

struct Potential {
    Spherical spherical;
    Disk disk;
    Disk disk2;
    Halo halo;

    bool operator==(const Potential&) const = default;
};

/// The name of a kind's Lua constructor, from kinds(). It is null for a number that is no enumerator.
[[nodiscard]] const char* name_of(SphericalKind kind);
[[nodiscard]] const char* name_of(DiskKind kind);
[[nodiscard]] const char* name_of(HaloKind kind);

}  // namespace starstream::nbody
