add_library(warpsan_cubin STATIC
  attributes.cc
  callees.cc
  code_scan.cc
  computation.cc
  conditions.cc
  control_flow.cc
  cubin.cc
  data_flow.cc
  debug_reader.cc
  definitions.cc
  descriptor_bits.cc
  elf_file.cc
  group_waits.cc
  kernel_name.cc
  line_table.cc
  loop_idioms.cc
  machine_instruction.cc
  mbarriers.cc
  mma_layouts.cc
  operands.cc
  ptx_strengths.cc
  signal_roles.cc
  silent_steps.cc
  speculated_loads.cc
  sync_instructions.cc
  widened_loads.cc)
target_link_libraries(warpsan_cubin PUBLIC deps::absl PRIVATE deps::dw)
