#include "cli/health.h"

#include <iostream>

namespace settle::cli {

Health HealthOf(const boost::json::value& alarm) {
  if (Member(alarm, "clearing") == true) return Health::kFine;
  return MemberText(alarm, "severity") == "critical" ? Health::kCritical : Health::kNeedsAttention;
}

Command HealthCommand(Remote& remote, const ApiCommand& spec,
                      std::function<Health(const Invocation&, const boost::json::value&)> report) {
  const auto health = std::make_shared<Health>();
  Command command = ReportCommand(
      spec, [&remote, health, report = std::move(report)](const Invocation& given) -> Status {
        SETTLE_ASSIGN(const boost::json::value reply, remote.Get(given.path));
        *health = report(given, reply);
        return {};
      });
  command.footer.insert(
      0,
      "The exit status is 0 if all is well, 1 if something needs attention, 2 if it "
      "is critical,\nand 3 if the server gives no answer.\n\n");
  command.run_for_status = [health, run = command.run]() -> Result<int> {
    const Status answered = run();
    if (!answered) std::cerr << "settle: " << ForTerminal(answered.error().message) << '\n';
    return static_cast<int>(answered ? *health : Health::kUnknown);
  };
  return remote.WithServerOption(std::move(command));
}

}  // namespace settle::cli
