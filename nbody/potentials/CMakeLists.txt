starstream_library(starstream_nbody_potentials LINK starstream_nbody_base)
file(GLOB kinds CONFIGURE_DEPENDS kinds/*.cpp)
target_sources(starstream_nbody_potentials PRIVATE ${kinds})
starstream_simd_sources(starstream_nbody_potentials field_loops.simd.cpp)
