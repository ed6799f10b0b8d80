starstream_fuzzer(body_file SOURCE body_file.cpp LINK starstream_nbody_workunit SEEDS workunits/*.bodies)
