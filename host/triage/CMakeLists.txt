add_library(warpsan_triage STATIC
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
