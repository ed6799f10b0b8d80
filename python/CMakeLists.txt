# starstream._core, the compiled part of the Python package.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS bindings/*.cpp)
nanobind_add_module(starstream_python NB_STATIC NB_SUPPRESS_WARNINGS ${sources})
set_target_properties(starstream_python PROPERTIES OUTPUT_NAME _core)
target_compile_options(nanobind-static PRIVATE -w)
target_link_libraries(starstream_python PRIVATE starstream_nbody_workunit starstream_separation starstream_view)
set_property(SOURCE bindings/module.cpp PROPERTY COMPILE_DEFINITIONS STARSTREAM_VERSION="${PROJECT_VERSION}")

install(TARGETS starstream_python LIBRARY DESTINATION starstream COMPONENT python EXCLUDE_FROM_ALL)
