starstream_test(cl_util_tests LINK starstream_cl_util)
starstream_kernels(cl_util_tests NAME probe SOURCE probe.cl
                   KERNELS probe_affine probe_arithmetic probe_group_sums)
