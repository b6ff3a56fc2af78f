include(GoogleTest)

# warpsan_add_test(NAME SOURCES ... LIBRARIES ...) makes a GoogleTest program and registers its tests.
function(warpsan_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 600)
endfunction()

add_subdirectory(cases)
add_subdirectory(cubin)
add_subdirectory(programs)
