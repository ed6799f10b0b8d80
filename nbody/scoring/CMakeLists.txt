find_path(LEMON_INCLUDE_DIR lemon/network_simplex.h REQUIRED)

starstream_library(starstream_nbody_scoring LINK starstream_nbody_base)
# LEMON's solver is all templates, so its library is not linked.
target_include_directories(starstream_nbody_scoring SYSTEM PRIVATE ${LEMON_INCLUDE_DIR})
target_compile_definitions(starstream_nbody_scoring PRIVATE LEMON_ONLY_TEMPLATES)
starstream_simd_sources(starstream_nbody_scoring loops.simd.cpp)
