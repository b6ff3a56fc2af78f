# Real interpreters and a real pytest, under a real warpsan, on a stand-in for the driver.
add_library(python_fake_driver SHARED
  fake_driver.cc ../../host/inject/link/collector_link.cc ../../host/inject/pinned/host_memory.cc
  ../../host/inject/link/step_log.cc)
target_link_libraries(python_fake_driver PRIVATE
  warpsan_protocol warpsan_stack_capture warpsan_watch)
set_target_properties(python_fake_driver PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
  WARPSAN_UNSANITIZED ON)
add_dependencies(python_fake_driver warpsan)

foreach(name frames plugin reports)
  add_test(NAME Python.${name}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${PROJECT_BINARY_DIR} tests/python/test_${name}.py)
  set_tests_properties(Python.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
endforeach()

install(DIRECTORY ${PROJECT_SOURCE_DIR}/python/warpsan
  DESTINATION python COMPONENT gpu-tests EXCLUDE_FROM_ALL)
