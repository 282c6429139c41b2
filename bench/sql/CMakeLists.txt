add_executable(sql_bench by_hand.cc main.cc)
target_link_libraries(sql_bench PRIVATE settle::outbox settle::sqlite settle::postgres settle::mysql
                      settle_sql_url SQLite::SQLite3 PostgreSQL::PostgreSQL PkgConfig::mariadb)
set_target_properties(sql_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
