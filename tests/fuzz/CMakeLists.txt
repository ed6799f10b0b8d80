# A target is NAME.cpp, which defines LLVMFuzzerTestOneInput, and NAME.cmake, which calls
#
#   starstream_fuzzer(NAME SOURCE file... LINK library... [SEEDS glob...])
#
# SEEDS are sample inputs, from the repository's root. `scripts/fuzz NAME` builds and runs a target. An
# ordinary build only compiles it, so that it keeps up with the code.
function(starstream_fuzzer name)
  cmake_parse_arguments(arg "" "" "SOURCE;LINK;SEEDS" ${ARGN})
  if(STARSTREAM_FUZZ)
    add_executable(fuzz_${name} ${arg_SOURCE})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    set_target_properties(fuzz_${name} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${folder})

    list(TRANSFORM arg_SEEDS PREPEND ${PROJECT_SOURCE_DIR}/)
    file(GLOB seeds LIST_DIRECTORIES false ${arg_SEEDS} "")
    list(JOIN seeds "\n" seeds)
    file(WRITE ${folder}/${name}.seeds "${seeds}")
    file(APPEND ${folder}/names.txt "${name}\n")
  else()
    add_library(fuzz_${name} OBJECT ${arg_SOURCE})
    target_compile_options(fuzz_${name} PRIVATE -O0)
  endif()
  target_link_libraries(fuzz_${name} PRIVATE ${arg_LINK})
  target_compile_definitions(fuzz_${name} PRIVATE STARSTREAM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
endfunction()

if(STARSTREAM_FUZZ)
  set(folder ${PROJECT_BINARY_DIR}/fuzz)
  file(WRITE ${folder}/names.txt "")
endif()

file(GLOB targets CONFIGURE_DEPENDS *.cmake)
foreach(target IN LISTS targets)
  include(${target})
endforeach()
