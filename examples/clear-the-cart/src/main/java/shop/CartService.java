package shop;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.apache.rocketmq.client.consumer.listener.ConsumeConcurrentlyContext;
import org.apache.rocketmq.client.consumer.listener.ConsumeConcurrentlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerConcurrently;
import org.apache.rocketmq.common.message.MessageExt;

/** Keeps carts, and takes out what was ordered: once, however often an order's message comes. */
class CartService implements MessageListenerConcurrently {
  private final Path database;

  CartService(Path database) throws SQLException {
    this.database = database;
    try (Transaction sql = new Transaction(database)) {
      sql.update("CREATE TABLE carts (customer TEXT, item TEXT, PRIMARY KEY (customer, item))");
      sql.update("CREATE TABLE seen_orders (id TEXT PRIMARY KEY)");
      sql.commit();
    }
  }

  void add(String customer, String item) throws SQLException {
    try (Transaction sql = new Transaction(database)) {
      sql.update("INSERT INTO carts VALUES (?, ?)", customer, item);
      sql.commit();
    }
  }

  List<String> items(String customer) throws SQLException {
    try (Transaction sql = new Transaction(database)) {
      return sql.query("SELECT item FROM carts WHERE customer = ? ORDER BY item", customer);
    }
  }

  @Override
  public ConsumeConcurrentlyStatus consumeMessage(
      List<MessageExt> orders, ConsumeConcurrentlyContext context) {
    try (Transaction sql = new Transaction(database)) {
      for (MessageExt order : orders) {
        // The note that an order was seen commits with its effect, so a repeat stops here.
        if (sql.update("INSERT OR IGNORE INTO seen_orders VALUES (?)", order.getKeys()) == 1) {
          sql.update("DELETE FROM carts WHERE customer = ? AND item = ?",
              order.getUserProperty("customer"), new String(order.getBody(), UTF_8));
        }
      }
      sql.commit();
      return ConsumeConcurrentlyStatus.CONSUME_SUCCESS;
    } catch (SQLException failure) {
      failure.printStackTrace();
      return ConsumeConcurrentlyStatus.RECONSUME_LATER;
    }
  }
}
