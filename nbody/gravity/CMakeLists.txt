starstream_library(starstream_nbody_gravity LINK starstream_nbody_base starstream_cl_util)
starstream_simd_sources(starstream_nbody_gravity build.simd.cpp direct.simd.cpp walk.simd.cpp)
starstream_kernels(starstream_nbody_gravity NAME tree SOURCE tree.cl
                   KERNELS sort_tiles merge_runs make_tile_pieces find_nodes make_cells walk_groups)
starstream_kernels(starstream_nbody_gravity NAME direct_gravity SOURCE direct.cl KERNELS sum_directly)
