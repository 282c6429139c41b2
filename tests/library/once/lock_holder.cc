// lock_holder KIND ADDRESS NAME TTL_MS: a holder for tests to pause or kill. Prints its token, and
// after a line of input, what it then makes of its lock.
#include <iostream>
#include <string>

#include "open_locks.h"

int main(int /*count*/, char** words) {  // NOLINT(bugprone-exception-escape)
  const settle::LockClient locks = settle::test::OpenLocks(words[1], words[2]);
  auto lock = locks.Acquire(words[3], {.ttl = std::chrono::milliseconds(std::stoi(words[4]))});
  if (!lock) {
    std::cerr << lock.error().message << '\n';
    return 1;
  }
  std::cout << lock->token() << '\n' << std::flush;
  std::cin.get();
  std::cout << (lock->held() ? "held" : "lost") << ", and ";
  std::cout << (lock->Release() ? "released" : "refused") << '\n';
}
