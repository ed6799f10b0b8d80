option(STARSTREAM_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(STARSTREAM_FUZZ "Build the libFuzzer targets of tests/fuzz, sanitized; needs clang" OFF)

if(STARSTREAM_SANITIZE OR STARSTREAM_FUZZ)
  # A conversion out of an integer's range gives other bits on x86 and on Arm.
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow)
  set(sanitizer_flags ${sanitizers} -fno-sanitize-recover=all -fno-omit-frame-pointer -O1 -g1)
  if(STARSTREAM_FUZZ)
    list(APPEND sanitizer_flags -fsanitize=fuzzer-no-link)
  endif()
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${sanitizer_flags}>")
  # The instrumentation makes GCC suspect std::regex, which the HTTP library uses. Other builds keep the warning.
  add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-maybe-uninitialized>")
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(${sanitizers})
endif()
