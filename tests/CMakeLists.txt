find_package(GTest REQUIRED)

# GoogleTest's macros are slow to optimise, and the code under test is in the libraries. The other two
# options let every test program use one precompiled header, or do without if its flags differ.
set(test_options "$<$<COMPILE_LANGUAGE:CXX>:-O0;-fPIC;-Wno-error=invalid-pch>")
add_library(starstream_test_main OBJECT main.cpp)
target_link_libraries(starstream_test_main PUBLIC GTest::gmock)
target_compile_options(starstream_test_main PUBLIC "${test_options}")
target_precompile_headers(starstream_test_main PRIVATE <gmock/gmock.h> <filesystem> <fstream> <random>)

add_custom_target(test_programs)

# starstream_test(NAME [LINK library...]): one GoogleTest program of the current folder's *.cpp files.
function(starstream_test name)
  cmake_parse_arguments(arg "" "" "LINK" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE ${arg_LINK} starstream_test_support starstream_test_main)
  target_precompile_headers(${name} REUSE_FROM starstream_test_main)
  target_compile_definitions(${name} PRIVATE STARSTREAM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  add_dependencies(test_programs ${name})
  add_test(NAME ${name} COMMAND ${name})
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
