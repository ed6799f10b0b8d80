#include <exception>

#include "common/arithmetic.hpp"
#include "common/error.hpp"
#include "common/file_guard.hpp"
#include "nbody/stepping/stepper.hpp"
#include "python/bindings/bindings.hpp"
#include "python/bindings/interpreter.hpp"

namespace starstream::python {
namespace {

/// Raises the class `name` of starstream.errors for each Thrown. Later registrations are tried first.
template <typename Thrown>
void translate(const char* name) {
    nb::object type = nb::module_::import_("starstream.errors").attr(name);
    nb::register_exception_translator(
        [](const std::exception_ptr& thrown, void* python_type) {
            try {
                std::rethrow_exception(thrown);
            } catch (const Thrown& error) {
                PyErr_SetObject(static_cast<PyObject*>(python_type), to_text(error.what()).ptr());
            }
        },
        type.release().ptr());
}

void bind(nb::module_& module) {
    nb::set_leak_warnings(false);  // a job that a user's global or traceback holds at exit is no fault
    translate<Error>("Error");
    translate<InputError>("InputError");
    translate<ScriptError>("ScriptError");
    translate<FileConflict>("FileConflictError");
    translate<nbody::DivergenceError>("DivergenceError");
    translate<OutputError>("OutputError");
    translate<DeviceError>("DeviceError");
    collect_messages();

    module.attr("VERSION") = STARSTREAM_VERSION;
    module.attr("ARITHMETIC_VERSION") = arithmetic_version;
    bind_files(module);
    bind_engine(module);
    bind_histogram(module);
    bind_bodies(module);
    bind_potential(module);
    bind_batch(module);
    bind_view(module);
    bind_workunit(module);
    bind_progenitor(module);
    bind_model(module);
    bind_separation(module);
}

}  // namespace
}  // namespace starstream::python

NB_MODULE(_core, module) { starstream::python::bind(module); }
