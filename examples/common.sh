# shellcheck shell=bash
# Sourced by each example's `run`: a scratch folder and servers that end with the script.

source "$(dirname "${BASH_SOURCE[0]}")/../scripts/common.sh"

scratch=$(mktemp -d)

clean_up() {
  local status=$? log
  if ((status != 0)); then
    for log in "$scratch"/*.log; do [[ ! -f $log ]] || tail -v -n 30 "$log" >&2; done
  fi
  jobs -p | xargs -r kill 2>/dev/null || true
  wait
  [[ ! -d $scratch/database ]] || "$root/scripts/database" stop "$scratch/database"
  rm -rf "$scratch"
}
trap clean_up EXIT

if [[ -z ${SETTLE_BINARY:-} ]]; then
  "$root/scripts/build" >&2
  SETTLE_BINARY=$root/build/release/settle
fi

settle() { "$SETTLE_BINARY" "$@"; }

# install_library PREFIX: installs the C++ library there, for find_package(settle).
install_library() {
  cmake --build "$root/build/release" --target library >"$scratch/install.log"
  cmake --install "$root/build/release" --component library --prefix "$1" >>"$scratch/install.log"
}

# await WHAT COMMAND...: repeats the command until it succeeds, for two minutes at most.
await() {
  local what=$1 deadline=$((SECONDS + 120))
  shift
  until "$@"; do
    ((SECONDS < deadline)) || fail "gave up waiting until $what"
    sleep 0.2
  done
}

listens() { (: <>"/dev/tcp/127.0.0.1/$1") 2>/dev/null; }

# free_offset PORT...: prints a number that, added to each of these ports, gives a free one.
free_offset() {
  local offset=$((RANDOM % 9000 + 10000)) port
  for port; do
    if listens $((port + offset)); then
      free_offset "$@"
      return
    fi
  done
  echo "$offset"
}

settle_is_ready() {
  kill -0 "$settle_pid" 2>/dev/null || fail "Settle did not start"
  grep -qx ready "$scratch/settle.out"
}

# start_settle [FLAG...]: serves on free ports, which NAMESRV_ADDR and SETTLE_SERVER then name.
# After `kill_settle`, it serves the same data on the same ports.
start_settle() {
  : "${port_offset:=$(free_offset 8081 9800 9876 10909 10911)}"
  export NAMESRV_ADDR=127.0.0.1:$((9876 + port_offset))
  export SETTLE_SERVER=http://127.0.0.1:$((9800 + port_offset))
  : >"$scratch/settle.out"
  "$SETTLE_BINARY" serve --data "$scratch/settle" --port-offset "$port_offset" "$@" \
    >"$scratch/settle.out" 2>>"$scratch/settle.log" &
  settle_pid=$!
  await "Settle is ready" settle_is_ready
}

kill_settle() {
  kill -9 "$settle_pid"
  wait "$settle_pid" 2>/dev/null || true
}
