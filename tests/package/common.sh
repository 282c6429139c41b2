# shellcheck shell=bash
# What must hold of any installed Settle. It needs `scratch`, and the example in $scratch/example.

# check_installation PREFIX
check_installation() {
  local prefix=$1 file
  cd "${scratch:?}" || exit
  "$prefix/bin/settle" demo >demo.log 2>&1 || fail "the demo failed"

  rm -rf example/build
  cmake -S example -B example/build -G Ninja -DCMAKE_PREFIX_PATH="$prefix" >example.log
  cmake --build example/build >>example.log
  grep -q "^settle_DIR:PATH=$prefix/lib" example/build/CMakeCache.txt || fail "it used another Settle"

  for file in bash-completion/completions/settle fish/vendor_completions.d/settle.fish \
    'zsh/*/_settle' doc/settle/docs/install.md settle/monitoring/alerts.yml; do
    # shellcheck disable=SC2086  # One has a wildcard.
    grep -qis settle "$prefix"/share/$file || fail "$prefix/share/$file is missing"
  done
}

# check_example: runs what check_installation built, against the server in NAMESRV_ADDR.
check_example() {
  timeout 120 "$scratch/example/build/send_and_receive" "$NAMESRV_ADDR" >"$scratch/orders"
  diff <(printf 'order %s is paid\n' 7 8 9) "$scratch/orders"
}
