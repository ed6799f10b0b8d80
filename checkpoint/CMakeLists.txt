pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

starstream_library(starstream_checkpoint LINK starstream_common PkgConfig::XXHASH)
