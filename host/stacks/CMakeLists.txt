# For the injected library, so it has no dependencies.
add_library(warpsan_stack_capture STATIC loaded_modules.cc stack_table.cc)
set_target_properties(warpsan_stack_capture PROPERTIES POSITION_INDEPENDENT_CODE ON)
