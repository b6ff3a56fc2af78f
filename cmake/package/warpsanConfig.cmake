# find_package(warpsan) gives warpsan_EXECUTABLE, the target warpsan::warpsan, and this function:
#
#   warpsan_add_race_test(NAME name COMMAND program [argument...]
#                         [OPTIONS option...] [WORKING_DIRECTORY folder])
#
# It adds a test with the label "warpsan" that runs the command under warpsan with those options.
# The program may be an executable target.

get_filename_component(warpsan_EXECUTABLE "${CMAKE_CURRENT_LIST_DIR}/../../../bin/warpsan" ABSOLUTE)
if(NOT TARGET warpsan::warpsan)
  add_executable(warpsan::warpsan IMPORTED GLOBAL)
  set_target_properties(warpsan::warpsan PROPERTIES IMPORTED_LOCATION "${warpsan_EXECUTABLE}")
endif()

function(warpsan_add_race_test)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "NAME;WORKING_DIRECTORY" "COMMAND;OPTIONS")
  if(NOT DEFINED arg_NAME OR NOT DEFINED arg_COMMAND OR DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: warpsan_add_race_test(NAME name COMMAND program [argument...] "
      "[OPTIONS option...] [WORKING_DIRECTORY folder])")
  endif()
  list(POP_FRONT arg_COMMAND program)
  if(TARGET "${program}")
    set(program "$<TARGET_FILE:${program}>")
  endif()
  if(NOT DEFINED arg_WORKING_DIRECTORY)
    set(arg_WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  endif()
  add_test(NAME "${arg_NAME}"
    COMMAND warpsan::warpsan ${arg_OPTIONS} -- "${program}" ${arg_COMMAND}
    WORKING_DIRECTORY "${arg_WORKING_DIRECTORY}")
  set_tests_properties("${arg_NAME}" PROPERTIES LABELS warpsan)
endfunction()
