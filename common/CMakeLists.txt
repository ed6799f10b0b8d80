pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET GLOBAL libxxhash)

starstream_library(starstream_common LINK fmt::fmt PkgConfig::XXHASH Threads::Threads dsfmt)
target_sources(starstream_common PRIVATE maths/exponentials.cpp maths/trigonometry.cpp)
add_subdirectory(lua)
