#include "wire/message.h"

#include <boost/algorithm/hex.hpp>
#include <gtest/gtest.h>

namespace settle::wire {
namespace {

Message Payment() {
  return {.topic = "T",
          .queue = 1,
          .offset = 3,
          .position = Position{4},
          .user_flag = 2,
          .system_flags = kTransactionCommitted,
          .born_at = FromMillis(5),
          .born_host = *Address::Parse("192.0.2.1", 50000),
          .stored_at = FromMillis(6),
          .store_host = *Address::Parse("127.0.0.1", 10911),
          .reconsume_count = 7,
          .prepared_position = Position{9},
          .body_crc = BodyCrc("123456789"),
          .body = "123456789",
          .properties = "K\001V"};
}

std::string BytesOf(const Message& message) {
  std::string bytes;
  AppendMessage(bytes, message);
  return bytes;
}

bool IsOneMessage(std::string_view bytes) {
  ByteReader in(bytes);
  ReadMessage(in);
  return in.finished();
}

std::string Hex(const std::string& bytes) { return boost::algorithm::hex(bytes); }

TEST(Message, HasTheLayoutThatClientsRead) {
  EXPECT_EQ(Hex(BytesOf(Payment())),
            "00000068DAA320A74BF43926"          // Size, magic, checksum.
            "0000000100000002"                  // Queue, user flag.
            "00000000000000030000000000000004"  // Offset, position.
            "00000008"                          // System flags.
            "0000000000000005C00002010000C350"  // Born.
            "00000000000000067F00000100002A9F"  // Stored.
            "000000070000000000000009"          // Reconsume count, prepared position.
            "00000009313233343536373839"        // Body.
            "015400034B0156");                  // Topic, properties.
}

TEST(Message, ReadsBackOneAfterAnotherWithEitherKindOfHost) {
  std::vector<Message> messages(3, Payment());
  messages[1].born_host = messages[2].store_host = *Address::Parse("2001:db8::1", 1);
  std::string bytes;
  for (const Message& message : messages) AppendMessage(bytes, message);

  ByteReader in(bytes);
  for (const Message& message : messages) {
    const Message read = ReadMessage(in);
    EXPECT_EQ(read.system_flags, message.system_flags);
    EXPECT_EQ(BytesOf(read), BytesOf(message));
  }
  EXPECT_TRUE(in.finished());
  EXPECT_EQ(BytesOf(messages[1])[39], 0x18);
  EXPECT_EQ(BytesOf(messages[2])[39], 0x28);
}

TEST(Message, RejectsTruncationAndAnyWrongLength) {
  const std::string whole = BytesOf(Payment());
  for (size_t size = 0; size < whole.size(); ++size) {
    EXPECT_FALSE(IsOneMessage(whole.substr(0, size))) << size;
  }
  // The first and last bytes of the size, the magic, and the three lengths.
  for (const size_t at : {0, 3, 4, 7, 84, 87, 97, 99, 100}) {
    for (const int change : {-1, 1}) {
      std::string damaged = whole;
      damaged[at] += change;
      EXPECT_FALSE(IsOneMessage(damaged)) << at;
    }
  }
}

TEST(Message, TakesLengthsUpToWhatJavaReadsAsPositive) {
  const std::string filler(kMaxPropertiesBytes, 'x');
  Message longest = Payment();
  longest.topic = std::string_view(filler).substr(0, kMaxTopicBytes);
  longest.properties = filler;
  EXPECT_TRUE(IsOneMessage(BytesOf(longest)));

  std::string long_topic = BytesOf(longest).insert(98, "x");
  long_topic[97] = '\x80';
  std::string long_properties = BytesOf(longest) + "x";
  StoreBig(&long_properties[98 + kMaxTopicBytes], uint16_t{0x8000});
  for (std::string bytes : {long_topic, long_properties}) {
    StoreBig(bytes.data(), static_cast<uint32_t>(bytes.size()));
    EXPECT_FALSE(IsOneMessage(bytes));
  }
}

TEST(OffsetId, IsTheStoreHostAndPositionInHex) {
  std::string ids;
  AppendOffsetId(ids, Payment().store_host, Position{0xABC});
  EXPECT_EQ(ids, "7F00000100002A9F0000000000000ABC");
  AppendOffsetId(ids, *Address::Parse("::1", 2), Position{3});
  EXPECT_EQ(ids.substr(32), "00000000000000000000000000000001000000020000000000000003");
}

TEST(Batch, HasTheLayoutThatClientsWrite) {
  std::string body;
  AppendBatchEntry(body, {.user_flag = 5, .body = "12", .properties = "K\001V"});
  EXPECT_EQ(Hex(body), "0000001B00000000000000000000000500000002313200034B0156");

  AppendBatchEntry(body, {});
  const std::vector<BatchEntry> entries = DecodeBatch(body).value();
  ASSERT_EQ(entries.size(), 2U);
  EXPECT_EQ(entries[0].user_flag, 5);
  EXPECT_EQ(entries[0].body, "12");
  EXPECT_EQ(entries[0].properties, "K\001V");
  EXPECT_EQ(entries[1].body, "");
}

TEST(Batch, IsRejectedWholeIfAnyEntryIsMalformed) {
  std::string entry;
  AppendBatchEntry(entry, {.body = "12"});
  EXPECT_FALSE(DecodeBatch(""));
  for (size_t size = 1; size < entry.size(); ++size) {
    EXPECT_FALSE(DecodeBatch(entry + entry.substr(0, size))) << size;
  }
  for (const int32_t size : {INT32_MIN, -1, 0, 3, 4, 23, 25}) {
    std::string body = entry + entry;
    StoreBig(body.data(), size);
    const auto entries = DecodeBatch(body);
    ASSERT_FALSE(entries) << size;
    EXPECT_EQ(entries.error().code, Code::kBadMessage);
  }
}

}  // namespace
}  // namespace settle::wire
