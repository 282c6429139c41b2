# In a project of your own, start with find_package(settle REQUIRED).
add_executable(create_user one-user/create_user.cc)
target_link_libraries(create_user PRIVATE settle::databases settle::lock_settle settle::lock_redis
                                          settle::lock_zookeeper)

add_executable(payments exactly-once/payments.cc)
target_link_libraries(payments PRIVATE settle::client settle::outbox settle::sqlite SQLite::SQLite3)
