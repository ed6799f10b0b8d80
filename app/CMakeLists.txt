# The driver is every file here that does not belong to one command.
starstream_sources(sources *.cpp)
list(FILTER sources EXCLUDE REGEX "/(nbody|separation|devices)_[^/]*$")
add_library(starstream_app STATIC ${sources})
target_link_libraries(starstream_app PUBLIC json starstream_checkpoint starstream_cl_util PRIVATE boinc popt)
set_property(SOURCE version.cpp PROPERTY COMPILE_DEFINITIONS
  STARSTREAM_VERSION="${PROJECT_VERSION}" STARSTREAM_SYSTEM="${CMAKE_SYSTEM_NAME} ${CMAKE_SYSTEM_PROCESSOR}")

if(WIN32)
  enable_language(RC)
  set(resources main/windows.rc)
  set_property(SOURCE ${resources} PROPERTY OBJECT_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/main/windows.manifest)
endif()

add_executable(starstream main/starstream.cpp ${resources})
target_link_libraries(starstream PRIVATE starstream_app)
install(TARGETS starstream)

# starstream_command(NAME library...): the files NAME_*.cpp as a command of `starstream`, and as the
# program milkyway_NAME if main/ has one.
function(starstream_command name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}_*.cpp)
  add_library(starstream_app_${name} STATIC ${sources})
  target_link_libraries(starstream_app_${name} PUBLIC starstream_app ${ARGN})
  target_link_libraries(starstream PRIVATE starstream_app_${name})
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/main/milkyway_${name}.cpp)
    add_executable(milkyway_${name} main/milkyway_${name}.cpp ${resources})
    target_link_libraries(milkyway_${name} PRIVATE starstream_app_${name})
    install(TARGETS milkyway_${name})
  endif()
endfunction()

starstream_command(nbody starstream_nbody_workunit starstream_view)
starstream_command(separation starstream_separation)
starstream_command(devices)
