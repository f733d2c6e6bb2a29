# include() this, then: add_zesim_test(NAME saxpy OPTIONS --check all COMMAND $<TARGET_FILE:saxpy> 1000)
# Plain `ctest` then runs the test on the simulator, and leaves its findings in zesim-report/NAME.
find_program(ZESIM zesim REQUIRED)

function(add_zesim_test)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" NAME "OPTIONS;COMMAND")
  add_test(NAME "${arg_NAME}" COMMAND "${ZESIM}" exec
    --report "${CMAKE_BINARY_DIR}/zesim-report/${arg_NAME}" ${arg_OPTIONS} -- ${arg_COMMAND})
  set_property(TEST "${arg_NAME}" APPEND PROPERTY ENVIRONMENT "ZESIM_TEST=${arg_NAME}")
endfunction()
