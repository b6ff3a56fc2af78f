# For the injected library, so it has no dependencies.
add_library(warpsan_watch STATIC
  access_watch.cc buffer_calls.cc fault_signals.cc imports.cc page_guard.cc thread_calls.cc
  x86_access.cc)
target_link_libraries(warpsan_watch PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(warpsan_watch PROPERTIES POSITION_INDEPENDENT_CODE ON WARPSAN_UNSANITIZED ON)
