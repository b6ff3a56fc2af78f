add_library(warpsan_output STATIC
  html_format.cc
  html_report.cc
  json_format.cc
  json_reader.cc
  json_scan.cc
  json_value.cc
  junit_format.cc
  kind_text.cc
  markup.cc
  outcome.cc
  sarif_format.cc
  sarif_locations.cc
  timeline.cc
  timeline_svg.cc)
target_link_libraries(warpsan_output PUBLIC warpsan_report
  PRIVATE deps::pugixml nlohmann_json::nlohmann_json)
set_source_files_properties(html_format.cc json_format.cc sarif_format.cc
  PROPERTIES COMPILE_DEFINITIONS WARPSAN_VERSION="${PROJECT_VERSION}")
