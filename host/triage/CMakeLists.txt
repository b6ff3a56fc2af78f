set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS library_races.supp)
file(READ library_races.supp library_races)
configure_file(library_races.cc.in library_races.cc @ONLY)
install(FILES library_races.supp DESTINATION share/doc/warpsan COMPONENT warpsan)

add_library(warpsan_triage STATIC
  ${CMAKE_CURRENT_BINARY_DIR}/library_races.cc
  baseline.cc
  input_file.cc
  pattern.cc
  racecheck_rules.cc
  rule_set.cc
  suppression_writer.cc
  text_rules.cc
  triage.cc)
target_link_libraries(warpsan_triage
  PUBLIC warpsan_report
  PRIVATE deps::pugixml deps::re2 warpsan_output)
