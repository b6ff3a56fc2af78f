warpsan_add_test(output_test
  SOURCES ci_formats_test.cc html_test.cc json_test.cc samples.cc
  LIBRARIES test_support warpsan_output)
