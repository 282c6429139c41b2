# The library against real servers. `scripts/test library` builds and runs every program here.
file(GLOB support CONFIGURE_DEPENDS support/*.cc)
add_library(library_support STATIC ${support})
target_include_directories(library_support PUBLIC .)
target_link_libraries(library_support PUBLIC settle_base)
target_compile_options(library_support PRIVATE -O0)
target_compile_definitions(library_support PRIVATE SETTLE_SCRIPTS="${PROJECT_SOURCE_DIR}/scripts"
                           PUBLIC SETTLE_PROGRAM="${PROJECT_BINARY_DIR}/settle")

add_custom_target(library_tests DEPENDS settle)

# library_test(NAME target...) builds NAME/*_test.cc as the program NAME_library_test.
function(library_test name)
  file(GLOB tests CONFIGURE_DEPENDS ${name}/*_test.cc)
  add_executable(${name}_library_test ${tests})
  target_link_libraries(${name}_library_test PRIVATE library_support GTest::gmock_main ${ARGN})
  target_compile_options(${name}_library_test PRIVATE -O0)
  add_dependencies(library_tests ${name}_library_test)
  add_test(NAME library.${name} COMMAND ${name}_library_test --gtest_brief=1)
endfunction()
