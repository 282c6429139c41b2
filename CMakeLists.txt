cmake_minimum_required(VERSION 3.25)
project(settle VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(SETTLE_TESTS "Build the unit tests and the simulator" OFF)
option(SETTLE_FUZZERS "Build the fuzzers (needs clang)" OFF)

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
# Clang blames us for what libstdc++ 12's std::stable_sort uses. GCC still warns of our own uses.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)

include(cmake/Console.cmake)
include(cmake/Embed.cmake)
include(cmake/Libraries.cmake)
include(cmake/Protobuf.cmake)
include(cmake/Rooms.cmake)
include(cmake/Install.cmake)

# Each room may use only the rooms that it names.
settle_room(base USES tl::expected fmt::fmt Boost::headers Threads::Threads
            PRIVATE spdlog::spdlog simdjson::simdjson OpenSSL::Crypto PkgConfig::isal
                    PkgConfig::xxhash)
target_include_directories(settle_base PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(settle_base PUBLIC cxx_std_20)
settle_room(wire USES settle_base Boost::json
            PRIVATE simdjson::simdjson PkgConfig::lz4 PkgConfig::zstd ZLIB::ZLIB)
settle_room(net USES settle_base PRIVATE OpenSSL::SSL)
settle_room(http_client USES settle_base PRIVATE CURL::libcurl)
settle_room(api_client USES settle_http_client Boost::json)
settle_room(sql USES settle_base)
settle_room(sql_sqlite USES settle_sql PRIVATE SQLite::SQLite3)
settle_room(sql_postgres USES settle_sql PRIVATE PostgreSQL::PostgreSQL)
settle_room(sql_mysql USES settle_sql PRIVATE PkgConfig::mariadb)
settle_room(sql_url USES settle_sql_sqlite settle_sql_postgres settle_sql_mysql PRIVATE Boost::url)
settle_room(sdk USES settle_net settle_wire)
settle_room(client USES settle_sdk)
settle_room(once USES settle_sql)
settle_room(once_sqlite USES settle_once PRIVATE settle_sql_sqlite)
settle_room(once_postgres USES settle_once PRIVATE settle_sql_postgres)
settle_room(once_mysql USES settle_once PRIVATE settle_sql_mysql)
settle_room(once_url USES settle_once PRIVATE settle_sql_url)
settle_room(once_outbox USES settle_once PRIVATE settle_client)
settle_room(pruning USES settle_once PRIVATE settle_api_client)
settle_room(lock_settle USES settle_once PRIVATE settle_api_client)
settle_room(lock_redis USES settle_once PRIVATE Boost::url PkgConfig::hiredis)
settle_room(lock_zookeeper USES settle_once PRIVATE zookeeper_mt)
settle_room(store USES settle_base settle_wire PRIVATE PkgConfig::rocksdb)
settle_room(broker USES settle_base settle_wire)
settle_room(cluster USES settle_store settle_net settle_http_client)
settle_room(node USES settle_broker settle_cluster)
settle_room(watch USES settle_node)
target_compile_definitions(settle_watch PRIVATE SETTLE_VERSION="${PROJECT_VERSION}")
settle_room(remoting USES settle_node settle_net)
settle_room(console)
settle_embed_console()
settle_room(http USES settle_watch settle_net PRIVATE settle_console Boost::url)
settle_embed(settle_http ${PROJECT_SOURCE_DIR}/src/http/openapi.json)
target_compile_definitions(settle_http PRIVATE SETTLE_VERSION="${PROJECT_VERSION}")
settle_schema(settle_grpc_schema ${PROJECT_SOURCE_DIR}/src/grpc/messaging.proto)
settle_room(grpc USES settle_node settle_net settle_grpc_schema
            PRIVATE PkgConfig::grpc OpenSSL::Crypto)
settle_room(offline USES settle_node settle_net)
settle_room(callback USES settle_node settle_http_client)
settle_room(outbox USES settle_node settle_sql_url)
settle_room(bench USES settle_client)
settle_room(demo USES settle_api_client settle_net settle_once settle_sql_sqlite settle_wire)
settle_room(migrate USES settle_api_client settle_sdk)
settle_room(cli USES settle_remoting settle_grpc settle_http settle_outbox settle_callback
            settle_bench settle_demo settle_migrate settle_offline settle_api_client
            settle_lock_settle
            PRIVATE CLI11::CLI11 PkgConfig::toml)
target_compile_definitions(settle_cli PRIVATE SETTLE_VERSION="${PROJECT_VERSION}")

add_executable(settle src/main.cc)
target_link_libraries(settle PRIVATE settle_cli)

settle_install(client=client once=once outbox=once_outbox pruning=pruning
               sqlite=once_sqlite postgres=once_postgres mysql=once_mysql databases=once_url
               lock_settle=lock_settle lock_redis=lock_redis lock_zookeeper=lock_zookeeper)
include(cmake/Package.cmake)

if(SETTLE_TESTS)
  add_subdirectory(bench/sql)
  add_subdirectory(examples)
  add_subdirectory(tests/library)
  add_subdirectory(tests/process)
endif()
