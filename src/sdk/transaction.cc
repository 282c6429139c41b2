#include "sdk/transaction.h"

#include <array>

#include "wire/fields.h"

namespace settle::sdk {

void EndTransaction::Write(Connection& connection) const {
  using wire::Digits;
  connection.Tell(wire::RequestCode::kEndTransaction,
                  std::to_array<wire::Field>({{"producerGroup", group},
                                              {"topic", topic},
                                              {"tranStateTableOffset", Digits(offset)},
                                              {"commitLogOffset", Digits(Raw(position))},
                                              {"commitOrRollback", Digits(Raw(decision))},
                                              {"fromTransactionCheck", "false"},
                                              {"msgId", client_id},
                                              {"transactionId", client_id},
                                              {"bname", broker}}));
}

}  // namespace settle::sdk
