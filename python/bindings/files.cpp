#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include "common/atomic_file.hpp"
#include "common/file_guard.hpp"
#include "common/lua/file_access.hpp"
#include "common/text_input.hpp"
#include "python/bindings/bindings.hpp"
#include "python/bindings/interpreter.hpp"

namespace starstream::python {
namespace {

using Path = std::filesystem::path;

nb::bytes to_bytes(const std::string& bytes) { return nb::bytes(bytes.data(), bytes.size()); }

nb::bytes read(FileGuard& guard, const Path& path, const std::string& role, std::size_t max_bytes) {
    return to_bytes(*without_gil([&] { return guard.read(path, role, max_bytes); }));
}

/// Paths go out as bytes, since pathlib would respell them.
nb::list inputs(const FileGuard& guard) {
    nb::list files;
    for (const InputFile& file : without_gil([&] { return guard.inputs(); }))
        files.append(nb::make_tuple(to_bytes(file.path), file.role, file.digest));
    return files;
}

void pin(FileGuard& guard, const Path& path, const std::string& role, const std::optional<nb::bytes>& bytes) {
    const FileBytes copy =
        bytes ? std::make_shared<const std::string>(bytes->c_str(), bytes->size()) : nullptr;
    without_gil([&] { guard.pin(path, role, copy); });
}

template <void (FileGuard::*declare)(const std::string&, const std::string&)>
void declaration(FileGuard& guard, const Path& path, const std::string& role) {
    without_gil([&] { (guard.*declare)(path, role); });
}

}  // namespace

void bind_files(nb::module_& module) {
    const auto init = [](FileGuard* self, bool pin_all) {
        new (self) FileGuard(pin_all ? FileGuard::Pin::all : FileGuard::Pin::pipes);
    };
    nb::class_<FileGuard>(module, "FileGuard")
        .def("__init__", init, nb::arg("pin_all") = false)
        .def("read", read)
        .def("protect", declaration<&FileGuard::protect>)
        .def("add_output", declaration<&FileGuard::add_output>)
        .def("reserve", declaration<&FileGuard::reserve>)
        .def("inputs", inputs)
        .def("pin", pin, nb::arg("path"), nb::arg("role"), nb::arg("content").none());
    module.def("read_file", [](const Path& path, std::size_t max_bytes) {
        return to_bytes(without_gil([&] { return read_file(path, max_bytes); }));
    });
    module.def("write_file", [](const Path& path, const nb::bytes& bytes) {
        const std::string_view view(bytes.c_str(), bytes.size());
        without_gil([&] { write_file_atomically(path, view); });
    });
    module.attr("SCRIPT_ROLE") = lua::FileAccess::role;
    module.attr("MAX_SCRIPT_INPUT_BYTES") = lua::FileAccess::max_input_bytes;
}

}  // namespace starstream::python
