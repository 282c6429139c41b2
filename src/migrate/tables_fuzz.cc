#include "migrate/tables.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  namespace migrate = settle::migrate;
  const std::string_view body(data, size);
  migrate::SourceBroker broker;
  for (const auto read :
       {migrate::ReadSettings, migrate::ReadTopics, migrate::ReadGroups, migrate::ReadOffsets,
        migrate::ReadDelayOffsets, migrate::ReadConsumeModes, migrate::ReadTimerCheckpoint}) {
    std::ignore = read(body, broker);
  }
  std::ignore = migrate::ReadMembers(body);
  std::ignore = migrate::ReadProducerGroups(body);
  migrate::LeaseBook book;
  for (const char* tag : {"ck", "ack", "bAck"}) std::ignore = ReadLeaseEntry(tag, body, book);
  return 0;
}
