set(page ${CMAKE_CURRENT_BINARY_DIR}/page.inc)
file(GLOB page_sources CONFIGURE_DEPENDS page/*)
set(embed ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/page -DOUTPUT=${page}
  -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_page.cmake)
add_custom_command(OUTPUT ${page} COMMAND ${embed} DEPENDS ${page_sources} embed_page.cmake VERBATIM)
if(NOT EXISTS ${page})
  execute_process(COMMAND ${embed} COMMAND_ERROR_IS_FATAL ANY)  # clang-tidy needs it, and builds nothing
endif()

starstream_library(starstream_view LINK starstream_nbody_simulation $<$<BOOL:${WIN32}>:ws2_32>)
target_link_libraries(starstream_view PRIVATE httplib json)
target_sources(starstream_view PRIVATE ${page})
target_include_directories(starstream_view SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# The HTTP library is slow to optimise, and a few requests a second do not need it.
set_property(SOURCE server.cpp PROPERTY COMPILE_OPTIONS -O1)
