# The target `programs` builds what `install` installs: app/'s programs, without the tests.
add_custom_target(programs)
get_directory_property(app_targets DIRECTORY app BUILDSYSTEM_TARGETS)
add_dependencies(programs ${app_targets})

install(FILES CHANGELOG.md LICENSE README.md TYPE DOC OPTIONAL)
install(DIRECTORY docs TYPE DOC OPTIONAL)
install(DIRECTORY workunits packaging DESTINATION ${CMAKE_INSTALL_DATADIR}/starstream OPTIONAL
  USE_SOURCE_PERMISSIONS)
