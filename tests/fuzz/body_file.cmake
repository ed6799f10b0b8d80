starstream_fuzzer(body_file SOURCE body_file.cpp LINK starstream_nbody_workunit starstream_nbody_output SEEDS workunits/*.bodies)
