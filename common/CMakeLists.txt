starstream_library(starstream_common LINK fmt::fmt PkgConfig::SLEEF Threads::Threads dsfmt)
add_subdirectory(lua)
