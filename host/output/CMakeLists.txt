add_library(warpsan_output STATIC
  json_reader.cc
  json_scan.cc
  json_value.cc)
target_link_libraries(warpsan_output PUBLIC warpsan_report)
