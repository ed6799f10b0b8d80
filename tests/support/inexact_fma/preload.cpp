// With LD_PRELOAD, gives a program a C library whose fused multiply-add rounds twice.
extern "C" [[gnu::visibility("default")]] double fma(double a, double b, double c) { return a * b + c; }
