// What a kernel file needs beyond common/portable.h, spelled once for CUDA and OpenCL C 1.2.
// Launches have one dimension.
#ifndef STARSTREAM_CL_UTIL_KERNEL_PRELUDE_H
#define STARSTREAM_CL_UTIL_KERNEL_PRELUDE_H

#include "common/portable.h"

#if defined(__OPENCL_VERSION__)

/// Opens a kernel that is always launched with work-groups of `size` items.
#define SS_KERNEL(size) __kernel __attribute__((reqd_work_group_size(size, 1, 1))) void
/// The same, for a kernel that gains from running `groups` work-groups on one compute unit at once.
/// CUDA then limits its registers; OpenCL has no way to ask.
#define SS_DENSE_KERNEL(size, groups) SS_KERNEL(size)
#define SS_SHARED __local  // declares work-group memory, in a kernel's outermost scope
#define SS_LOCAL __local   // qualifies a pointer to it
#define SS_RESTRICT restrict
#define ss_local_id() ((ss_u32)get_local_id(0))
#define ss_group_id() ((ss_u32)get_group_id(0))
#define ss_group_count() ((ss_u32)get_num_groups(0))
#define ss_global_id() ((ss_u32)get_global_id(0))
#define ss_barrier() barrier(CLK_LOCAL_MEM_FENCE)
/// The same, and it also orders the work-group's reads and writes of global memory.
#define ss_global_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define ss_atomic_add atomic_add

#else

#define SS_KERNEL(size) extern "C" __global__ __launch_bounds__(size) void
#define SS_DENSE_KERNEL(size, groups) extern "C" __global__ __launch_bounds__(size, groups) void
#define SS_SHARED __shared__
#define SS_LOCAL
#define SS_RESTRICT __restrict__
#define ss_local_id() threadIdx.x
#define ss_group_id() blockIdx.x
#define ss_group_count() gridDim.x
#define ss_global_id() (blockIdx.x * blockDim.x + threadIdx.x)
#define ss_barrier() __syncthreads()
#define ss_global_barrier() __syncthreads()
#define ss_atomic_add atomicAdd

#endif

#endif
