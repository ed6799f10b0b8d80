#include "nbody/models/dwarf.hpp"

#include "nbody/key_checks.hpp"

namespace starstream::nbody {

void validate(const Dwarf& dwarf, std::string_view name) {
    const KeyChecks check{name};
    check.not_negative("mass", dwarf.mass);
    check.positive("scaleLength", dwarf.scale_length);
    check.finite("n", dwarf.n);
    if (dwarf.kind != DwarfKind::cored) return;
    check.positive("r1", dwarf.r1);
    check.positive("rc", dwarf.rc);
}

}  // namespace starstream::nbody
