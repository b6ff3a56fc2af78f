# For the injected library, so it has no dependencies.
add_library(warpsan_stack_capture STATIC
  loaded_modules.cc python_lines.cc python_stacks.cc stack_table.cc)
target_link_libraries(warpsan_stack_capture PUBLIC ${CMAKE_DL_LIBS})
set_target_properties(warpsan_stack_capture PROPERTIES POSITION_INDEPENDENT_CODE ON)

add_library(warpsan_symbolizer STATIC
  debug_info.cc
  elf_symbols.cc
  host_module.cc
  launch_code.cc
  symbolizer.cc
  user_frames.cc)
target_link_libraries(warpsan_symbolizer PRIVATE deps::dw warpsan_base)
