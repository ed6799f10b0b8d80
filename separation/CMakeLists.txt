starstream_library(starstream_separation LINK starstream_checkpoint starstream_cl_util starstream_common)
file(GLOB parts CONFIGURE_DEPENDS input/*.cpp model/*.cpp quadrature/*.cpp sums/*.cpp)
list(FILTER parts EXCLUDE REGEX "\\.simd\\.cpp$")
target_sources(starstream_separation PRIVATE ${parts})
target_link_libraries(starstream_separation PRIVATE starstream_lua)
starstream_simd_sources(starstream_separation sums/lanes.simd.cpp)
starstream_kernels(starstream_separation NAME separation SOURCE sums/kernels.cl
                   KERNELS fill_row sum_likelihoods sum_tiles)
