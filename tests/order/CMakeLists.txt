warpsan_add_test(order_test
  SOURCES allocation_map_test.cc flags_test.cc host_oracle.cc limits_test.cc long_run_test.cc
          order_agreement_test.cc order_run.cc pages_test.cc random_host_program.cc rules_test.cc
  LIBRARIES warpsan_order)

warpsan_add_test(driver_test
  SOURCES fake_graph.cc graph_test.cc skipped_calls_test.cc transfers_test.cc
  LIBRARIES warpsan_driver)
