starstream_fuzzer(separation SOURCE separation.cpp LINK starstream_separation
                  SEEDS tests/fuzz/separation_inputs/* workunits/mock_stripe.lua workunits/mock_stripe_search.txt)
