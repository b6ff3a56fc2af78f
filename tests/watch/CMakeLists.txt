# It has handlers for faults of its own, which a sanitizer would take.
add_executable(watched_program watched_program.cc)
target_link_libraries(watched_program PRIVATE python_fake_driver Threads::Threads ${CMAKE_DL_LIBS})
add_library(late_library MODULE late_library.cc)
add_dependencies(watched_program late_library)
target_compile_definitions(watched_program PRIVATE
  WARPSAN_LATE_LIBRARY="$<TARGET_FILE:late_library>")
target_compile_options(watched_program PRIVATE -g1 -O1)
set_target_properties(watched_program late_library PROPERTIES WARPSAN_UNSANITIZED ON)

warpsan_add_test(watch_test
  SOURCES page_guard_test.cc watch_test.cc
  LIBRARIES test_support warpsan_watch)
add_dependencies(watch_test watched_program)
