add_executable(stand_in_client EXCLUDE_FROM_ALL client.cpp)
target_link_libraries(stand_in_client PRIVATE boinc fmt::fmt)
set_target_properties(stand_in_client PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
