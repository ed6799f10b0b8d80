starstream_library(starstream_nbody_gravity LINK starstream_nbody_base starstream_cl_util)
target_sources(starstream_nbody_gravity PRIVATE cpu/key_sort.cpp cpu/tree.cpp gpu/gravity.cpp gpu/pacer.cpp
               gpu/tree.cpp)
starstream_simd_sources(starstream_nbody_gravity cpu/build.simd.cpp cpu/direct.simd.cpp cpu/neighbours.simd.cpp
                        cpu/walk.simd.cpp)
starstream_kernels(starstream_nbody_gravity NAME tree SOURCE gpu/tree.cl)
starstream_kernels(starstream_nbody_gravity NAME direct_gravity SOURCE gpu/direct.cl)
