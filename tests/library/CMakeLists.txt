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

set(lock_back_ends settle::databases settle::lock_settle settle::lock_redis settle::lock_zookeeper)
add_executable(lock_holder once/lock_holder.cc)
target_link_libraries(lock_holder PRIVATE ${lock_back_ends})

library_test(once ${lock_back_ends} settle::outbox settle::pruning settle::sqlite settle::postgres
             settle::mysql settle_api_client SQLite::SQLite3 PostgreSQL::PostgreSQL PkgConfig::mariadb)
target_compile_definitions(once_library_test PRIVATE LOCK_HOLDER="$<TARGET_FILE:lock_holder>")
add_dependencies(once_library_test lock_holder)

library_test(messaging settle_bench settle_sdk_fakes settle::outbox settle::sqlite SQLite::SQLite3)
target_sources(messaging_library_test PRIVATE messaging/fixture.cc)
target_compile_definitions(messaging_library_test
                           PRIVATE SETTLE_SCRIPTS="${PROJECT_SOURCE_DIR}/scripts")

add_test(NAME library.install COMMAND ${PROJECT_SOURCE_DIR}/tests/install/run)
