package settle.spring;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.HexFormat;

/** The two statements, as each database spells them. */
enum Dialect {
  // An error would spoil the transaction.
  POSTGRES(" ON CONFLICT DO NOTHING", "to_timestamp(CAST(? AS NUMERIC))") {
    // The column is text, and the relay reads \x and hex digits as the bytes that they stand for.
    @Override
    Object body(byte[] bytes) {
      String text = new String(bytes, US_ASCII);
      boolean isPlain = !text.startsWith("\\x") && text.chars().allMatch(c -> c > 0 && c < 128);
      return isPlain ? text : "\\x" + HexFormat.of().formatHex(bytes);
    }
  },

  // INSERT IGNORE would take other errors for repeats too.
  MYSQL("", "FROM_UNIXTIME(?)") {
    @Override
    Object body(byte[] bytes) {
      return bytes;
    }
  };

  /** A repeat changes no row, or fails as a duplicate. It waits for one that is under way. */
  final String insertInbox;

  final String insertOutbox;

  Dialect(String onRepeat, String timeFromSeconds) {
    insertInbox =
        "INSERT INTO settle_inbox (consumer_group, topic, message_key) VALUES (?, ?, ?)" + onRepeat;
    insertOutbox = "INSERT INTO settle_outbox"
        + " (topic, tag, message_keys, ordering_key, idempotency_key, properties, deliver_at, body)"
        + " VALUES (?, ?, ?, ?, ?, ?, " + timeFromSeconds + ", ?)";
  }

  /** The parameter that stores these bytes in an outbox row. */
  abstract Object body(byte[] bytes);

  static Dialect of(String product) {
    return switch (product) {
      case "PostgreSQL" -> POSTGRES;
      case "MariaDB", "MySQL" -> MYSQL;
      default -> throw new IllegalStateException(
          "the outbox and the inbox need PostgreSQL, MySQL or MariaDB, not " + product);
    };
  }
}
