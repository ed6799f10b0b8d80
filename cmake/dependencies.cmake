# Libraries that several parts share. A part finds those that only it needs.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)

find_library(DSFMT_LIBRARY dSFMT-19937 REQUIRED)
add_library(dsfmt INTERFACE)
target_link_libraries(dsfmt INTERFACE ${DSFMT_LIBRARY})
target_compile_definitions(dsfmt INTERFACE DSFMT_MEXP=19937)
