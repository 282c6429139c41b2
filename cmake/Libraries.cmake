find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS json)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(simdjson REQUIRED)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)
find_package(tl-expected REQUIRED)

find_package(PkgConfig REQUIRED)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)
pkg_check_modules(rocksdb REQUIRED IMPORTED_TARGET rocksdb)
pkg_check_modules(toml REQUIRED IMPORTED_TARGET tomlplusplus)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

# RocksDB's pkg-config file asks for C++17, which would override our standard.
set_property(TARGET PkgConfig::rocksdb PROPERTY INTERFACE_COMPILE_OPTIONS "")

if(SETTLE_TESTS)
  find_package(GTest REQUIRED)
  enable_testing()
endif()
