// The tree code's kernels, as one program.
#include "nbody/gravity/gpu/build.cl"
#include "nbody/gravity/gpu/neighbours.cl"
#include "nbody/gravity/gpu/sort.cl"
#include "nbody/gravity/gpu/walk.cl"
