warpsan_add_test(triage_test
  SOURCES ../support/process.cc baseline_test.cc excuses_test.cc frameworks_test.cc suppressions_test.cc
  LIBRARIES warpsan_recording warpsan_triage)
