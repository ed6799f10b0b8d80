pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET GLOBAL libxxhash)

starstream_library(starstream_common LINK fmt::fmt PkgConfig::XXHASH PkgConfig::SLEEF Threads::Threads dsfmt)
add_subdirectory(lua)
