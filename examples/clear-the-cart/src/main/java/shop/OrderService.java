package shop;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.apache.rocketmq.client.producer.LocalTransactionState;
import org.apache.rocketmq.client.producer.TransactionListener;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageExt;

/** Saves orders. Settle holds each order's message until it hears whether the order was saved. */
class OrderService implements TransactionListener {
  static final String TOPIC = "orders-placed";

  private final Path database;

  OrderService(Path database) throws SQLException {
    this.database = database;
    try (Transaction sql = new Transaction(database)) {
      sql.update("CREATE TABLE orders (id TEXT PRIMARY KEY, item TEXT, state TEXT NOT NULL)");
      sql.update("CREATE TABLE stock (item TEXT PRIMARY KEY, count INT CHECK (count >= 0))");
      sql.update("INSERT INTO stock VALUES ('tea', 5), ('kettle', 0), ('cup', 5)");
      sql.commit();
    }
  }

  static Message order(String id, String customer, String item) {
    Message message = new Message(TOPIC, item.getBytes(UTF_8));
    message.setKeys(id);
    message.putUserProperty("customer", customer);
    return message;
  }

  /** Runs once Settle has the message on disk. */
  @Override
  public LocalTransactionState executeLocalTransaction(Message order, Object unused) {
    String item = new String(order.getBody(), UTF_8);
    try (Transaction sql = new Transaction(database)) {
      sql.update("INSERT INTO orders VALUES (?, ?, 'placed')", order.getKeys(), item);
      sql.update("UPDATE stock SET count = count - 1 WHERE item = ?", item);
      sql.commit();
      return LocalTransactionState.COMMIT_MESSAGE;
    } catch (SQLException failure) {
      // A commit that threw may still have happened, so ask the database.
      return verdict(order.getKeys());
    }
  }

  /** Settle asks this of any producer in the group, when no verdict has reached it. */
  @Override
  public LocalTransactionState checkLocalTransaction(MessageExt order) {
    return verdict(order.getKeys());
  }

  private LocalTransactionState verdict(String id) {
    try (Transaction sql = new Transaction(database)) {
      // A missing order may only be slow. Taking its id makes sure that it never commits.
      sql.update("INSERT INTO orders (id, state) VALUES (?, 'void') ON CONFLICT DO NOTHING", id);
      List<String> state = sql.query("SELECT state FROM orders WHERE id = ?", id);
      sql.commit();
      return state.contains("placed")
          ? LocalTransactionState.COMMIT_MESSAGE
          : LocalTransactionState.ROLLBACK_MESSAGE;
    } catch (SQLException failure) {
      return LocalTransactionState.UNKNOW;
    }
  }
}
