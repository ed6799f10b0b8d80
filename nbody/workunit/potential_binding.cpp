#include "nbody/potentials/disk_table.hpp"
#include "nbody/potentials/orbits.hpp"
#include "nbody/potentials/validation.hpp"
#include "nbody/workunit/bindings.hpp"
#include "nbody/workunit/families.hpp"

namespace starstream::nbody::binding {
namespace {

void open_sphericals(lua_State* state) {
    static const Family<Spherical> family(
        {member<Spherical>("mass", &Spherical::mass), member<Spherical>("scale", &Spherical::scale)},
        {{SphericalKind::hernquist, {"mass", "scale"}},
         // Its name up to version 1.72.
         {.kind = SphericalKind::hernquist, .keys = {"mass", "scale"}, .alias = "spherical"},
         {SphericalKind::plummer, {"mass", "scale"}},
         {SphericalKind::none, {"mass"}}},
        [](Spherical& spherical) { validate(spherical); });
    family.define(state, "sphericalModels");
}

void open_disks(lua_State* state) {
    const lua::Names thick = {"mass", "scaleLength", "scaleHeight"};
    const lua::Names bar = {"mass", "scaleLength", "patternSpeed", "startAngle"};
    static const Family<Disk> family(
        {member<Disk>("mass", &Disk::mass), member<Disk>("scaleLength", &Disk::scale_length),
         member<Disk>("scaleHeight", &Disk::scale_height), member<Disk>("patternSpeed", &Disk::pattern_speed),
         member<Disk>("startAngle", &Disk::start_angle)},
        {{DiskKind::miyamoto_nagai, thick, "miyamoto-nagai"},
         {DiskKind::freeman, {"mass", "scaleLength"}},
         {DiskKind::exponential, {"mass", "scaleLength"}},
         {DiskKind::double_exponential, thick, "double-exponential"},
         {DiskKind::sech2_exponential, thick, "sech2-exponential"},
         {DiskKind::orbiting_bar, bar, "orbiting-bar"},
         {DiskKind::none, {"mass"}}},
        [](Disk&) {});  // what is valid depends on the disk's place in a Potential
    family.define(state, "diskModels");
}

void open_haloes(lua_State* state) {
    const lua::Names by_speed = {"vhalo", "scaleLength"};
    const lua::Names by_mass = {"mass", "scaleLength"};
    const lua::Names triaxial = {"vhalo", "scaleLength", "flattenX", "flattenY", "flattenZ", "triaxAngle"};
    static const Family<Halo> family(
        {member<Halo>("vhalo", &Halo::vhalo), member<Halo>("scaleLength", &Halo::scale_length),
         member<Halo>("flattenX", &Halo::flatten_x), member<Halo>("flattenY", &Halo::flatten_y),
         member<Halo>("flattenZ", &Halo::flatten_z), member<Halo>("triaxAngle", &Halo::triax_angle),
         member<Halo>("c1", &Halo::c1), member<Halo>("c2", &Halo::c2), member<Halo>("c3", &Halo::c3),
         member<Halo>("mass", &Halo::mass), member<Halo>("gamma", &Halo::gamma),
         member<Halo>("lambda", &Halo::lambda), member<Halo>("rho0", &Halo::rho0)},
        {{HaloKind::logarithmic, {"vhalo", "scaleLength", "flattenZ"}},
         {HaloKind::triaxial, triaxial},
         {HaloKind::nfw, by_speed},
         {HaloKind::nfw_mass, by_mass},
         {HaloKind::nfw_erkal, by_mass},
         {HaloKind::hernquist, by_mass},
         {HaloKind::plummer, by_mass},
         {HaloKind::wilkinson_evans, by_mass},
         {HaloKind::allen_santillan, {"mass", "scaleLength", "gamma", "lambda"}},
         {HaloKind::ninkovic, {"rho0", "scaleLength", "lambda"}},
         {HaloKind::caustic, by_speed},
         {HaloKind::none, {"mass"}}},
        [](Halo& halo) { halo = nbody::validated(halo); });
    family.define(state, "haloModels");
}

const Members& parts() {
    static const Members all = {
        member<Potential>("spherical", &Potential::spherical), member<Potential>("disk", &Potential::disk),
        member<Potential>("disk2", &Potential::disk2), member<Potential>("halo", &Potential::halo)};
    return all;
}

int create(lua_State* state) {
    static const lua::Names names = names_of(parts());
    Potential potential;
    assign(lua::Keys::named_or_positional(state, "Potential.create", names), parts(), &potential,
           {"spherical", "disk", "halo"});  // there was no disk2 up to version 1.72
    return push(state, potential);
}

int acceleration_at(lua_State* state) {
    const auto& potential = self<Potential>(state);
    admit_potential(state, potential);
    return push(state, acceleration(potential, object_at<Vec3>(state, 2, "acceleration: the position")));
}

}  // namespace

void admit_potential(lua_State* state, const Potential& potential) {
    lua::Sandbox::charge(state, needs_new_table(potential) ? 5e6 : 100);
}

void open_potentials(lua_State* state) {
    open_sphericals(state);
    open_disks(state);
    open_haloes(state);
    define_class<Potential>(state, parts(),
                            {{"create", &create}, {"acceleration", &acceleration_at}, equality<Potential>()});
}

}  // namespace starstream::nbody::binding
