#include <nanobind/stl/filesystem.h>

#include <exception>

#include "common/arithmetic.hpp"
#include "common/atomic_file.hpp"
#include "common/error.hpp"
#include "common/text_input.hpp"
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

void bind_files(nb::module_& module) {
    using Path = std::filesystem::path;
    module.def("read_file", [](const Path& path, std::size_t max_bytes) {
        const std::string bytes = without_gil([&] { return read_file(path, max_bytes); });
        return nb::bytes(bytes.data(), bytes.size());
    });
    module.def("write_file", [](const Path& path, const nb::bytes& bytes) {
        const std::string_view view(bytes.c_str(), bytes.size());
        without_gil([&] { write_file_atomically(path, view); });
    });
}

void bind(nb::module_& module) {
    nb::set_leak_warnings(false);  // a job that a user's global or traceback holds at exit is no fault
    translate<Error>("Error");
    translate<InputError>("InputError");
    translate<ScriptError>("ScriptError");
    translate<OutputError>("OutputError");
    translate<DeviceError>("DeviceError");
    collect_messages();

    module.attr("VERSION") = STARSTREAM_VERSION;
    module.attr("ARITHMETIC_VERSION") = arithmetic_version;
    bind_files(module);
    bind_engine(module);
    bind_histogram(module);
    bind_nbody(module);
    bind_separation(module);
}

}  // namespace
}  // namespace starstream::python

NB_MODULE(_core, module) { starstream::python::bind(module); }
