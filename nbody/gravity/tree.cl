// The tree code's kernels, as one program.
#include "nbody/gravity/build.cl"
#include "nbody/gravity/sort.cl"
#include "nbody/gravity/walk.cl"
