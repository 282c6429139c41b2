# shellcheck shell=bash
# Sourced by the scripts beside it.

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
# shellcheck disable=SC2034
playwright_version=1.66.1

fail() {
  echo "$0: $*" >&2
  exit 1
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    fail "this needs root, and there is no sudo: $*"
  fi
}

# with_apt COMMAND...: stages that run side by side take turns, because apt would fail, not wait.
with_apt() {
  {
    flock 3
    "$@" 3<&-
  } 3<"$root/scripts"
}

# Installs those of the named Debian packages that are missing.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "$0: there is no apt-get, so trusting that you have the equivalents of: $*" >&2
    return
  fi
  local package missing=()
  for package; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing ${missing[*]}" >&2
  with_apt as_root apt-get update -qq
  with_apt as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}" </dev/null
}

# unpack_program PACKAGE PROGRAM: puts it on the PATH. Installing the package would also start it as
# a service of the machine.
unpack_program() {
  local folder=$root/build/$1
  export PATH=$PATH:$folder/usr/bin
  if command -v "$2" >/dev/null; then return; fi
  command -v apt-get >/dev/null || fail "install $2 first: there is no apt-get to fetch it with"
  mkdir -p "$folder"
  with_apt as_root apt-get update -qq
  (cd "$folder" && apt-get download -qq -o APT::Sandbox::User=root "$1" &&
    dpkg-deb --fsys-tarfile "$1"_*.deb | tar -x "./usr/bin/$2" && rm "$1"_*.deb)
}

# Any Node.js from 18 on can build the console, so one from elsewhere is left alone.
install_node() {
  command -v npm >/dev/null || install_packages nodejs npm
}

install_server_packages() {
  install_node
  local boost_version=
  # Debian 12's default Boost is too old.
  if grep -qs '^VERSION_CODENAME=bookworm' /etc/os-release; then boost_version=1.81; fi
  install_packages ccache cmake g++ mold ninja-build pkgconf \
    "libboost$boost_version-dev" "libboost-json$boost_version-dev" \
    "libboost-url$boost_version-dev" libcli11-dev libcurl4-openssl-dev libexpected-dev libfmt-dev \
    libisal-dev liblz4-dev libmariadb-dev libpq-dev librocksdb-dev libsimdjson-dev libspdlog-dev \
    libsqlite3-dev libssl-dev libtomlplusplus-dev libxxhash-dev \
    libgrpc++-dev libprotobuf-dev protobuf-compiler \
    libhiredis-dev libzookeeper-mt-dev libzstd-dev zlib1g-dev
}

install_client_toolchains() {
  install_packages default-jdk-headless maven
  command -v go >/dev/null || install_packages golang-go
}

grpc_python=$root/build/grpc-python

fetch_grpc_python_client() {
  local wanted=$root/tests/clients/grpc/requirements.txt
  if cmp -s "$wanted" "$grpc_python/requirements.txt"; then return; fi
  /usr/bin/python3 -m pip install --quiet --no-deps --upgrade --root-user-action=ignore \
    --target "$grpc_python" --requirement "$wanted"
  cp "$wanted" "$grpc_python"
}

# Maven, in a small JVM, printing only errors.
maven() {
  MAVEN_OPTS="-Xmx384m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 ${MAVEN_OPTS:-}" \
    mvn --batch-mode --quiet "$@"
}

# configure PRESET: prepares build/PRESET, with its tests.
configure() {
  install_server_packages
  install_packages libgmock-dev libgtest-dev
  [[ $1 == release ]] || install_packages clang-19 libclang-rt-19-dev llvm-19
  cmake -S "$root" --preset "$1" --log-level=WARNING >/dev/null
}

# run_stages "ALL STAGES" [--except] [STAGE...]: runs the function stage_STAGE for each one chosen,
# or for all. A failure ends its stage; the others still run.
run_stages() {
  local all=$1 except=false stage stages status failed=()
  shift
  if [[ ${1:-} == --except ]]; then
    except=true
    shift
  fi
  for stage; do
    if [[ " $all " != *" $stage "* ]]; then
      echo "usage: $0 [--except] [STAGE...], where the stages are: $all" >&2
      exit 2
    fi
  done
  stages=("$@")
  if $except || (($# == 0)); then
    stages=()
    for stage in $all; do [[ " $* " == *" $stage "* ]] || stages+=("$stage"); done
  fi
  for stage in "${stages[@]}"; do
    echo "== $stage"
    SECONDS=0
    # Bash would ignore `set -e` within a condition.
    set +e
    (
      set -e
      "stage_$stage"
    )
    status=$?
    set -e
    echo "== $stage took $SECONDS s"
    ((status == 0)) || failed+=("$stage")
  done
  ((${#failed[@]} == 0)) || fail "failed: ${failed[*]}"
}
