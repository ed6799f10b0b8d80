starstream_fuzzer(histogram SOURCE histogram.cpp LINK starstream_nbody_output SEEDS tests/fuzz/histograms/*)
