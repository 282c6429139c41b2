# shellcheck shell=bash disable=SC2154  # common.sh sets $root and $scratch.
# Sourced after common.sh, by examples that need the C++ library or servers other than Settle.

# build_example TARGET: builds $programs/TARGET.
build_example() {
  export programs=$root/build/release/examples
  configure release
  cmake --build "$root/build/release" --target "$1" >&2
}

# start_lock_server redis|zookeeper: REDIS_ADDRESS or ZOOKEEPER_ADDRESS then names it.
start_lock_server() {
  local port
  port=$((10000 + $(free_offset 10000)))
  "$root/scripts/lock-server" install
  JAVA_OPTIONS="-Xmx128m -XX:TieredStopAtLevel=1" \
    "$root/scripts/lock-server" "$1" "$scratch/$1" "$port" &>"$scratch/$1.log" &
  await "$1 listens" listens "$port"
  export "${1^^}_ADDRESS=127.0.0.1:$port"
}

# start_database postgres|mariadb: with Settle's tables. DATABASE_URL then names it.
start_database() {
  chmod go+x "$scratch"
  DATABASE_URL=$("$root/scripts/database" start "$1" "$scratch/database")
  export DATABASE_URL
  settle outbox schema "${1/mariadb/mysql}" | sql
}

sql() { "$root/scripts/database" sql "$scratch/database"; }
