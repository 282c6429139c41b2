package shop;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.listener.MessageListenerConcurrently;
import org.apache.rocketmq.client.producer.LocalTransactionState;
import org.apache.rocketmq.client.producer.TransactionMQProducer;
import org.apache.rocketmq.common.message.Message;

/** Plays one customer through three orders and a repeat, and fails if the cart is ever wrong. */
public final class Story {
  private static final String CUSTOMER = "customer-1";
  private static final String LOSE_THE_VERDICT = "lose the verdict";

  private final TransactionMQProducer producer = new TransactionMQProducer("order-service");
  private final DefaultMQPushConsumer consumer = new DefaultMQPushConsumer("cart-service");
  private final Semaphore deliveries = new Semaphore(0);
  private final CartService carts;

  private Story(String nameServer, Path folder) throws Exception {
    producer.setNamesrvAddr(nameServer);
    producer.setTransactionListener(new OrderService(folder.resolve("orders.db")) {
      @Override
      public LocalTransactionState executeLocalTransaction(Message order, Object fault) {
        LocalTransactionState verdict = super.executeLocalTransaction(order, null);
        return LOSE_THE_VERDICT.equals(fault) ? LocalTransactionState.UNKNOW : verdict;
      }
    });

    carts = new CartService(folder.resolve("carts.db"));
    consumer.setNamesrvAddr(nameServer);
    consumer.subscribe(OrderService.TOPIC, "*");
    consumer.registerMessageListener((MessageListenerConcurrently) (orders, context) -> {
      var status = carts.consumeMessage(orders, context);
      deliveries.release(orders.size());
      return status;
    });
  }

  /** Takes the name server's address, and an empty folder for the two databases. */
  public static void main(String[] arguments) throws Exception {
    Story story = new Story(arguments[0], Path.of(arguments[1]));
    try {
      story.play();
    } finally {
      story.consumer.shutdown();
      story.producer.shutdown();
    }
  }

  private void play() throws Exception {
    consumer.start();
    producer.start();

    for (String item : List.of("cup", "kettle", "tea")) {
      carts.add(CUSTOMER, item);
    }
    expectCart("The customer fills a cart", 0, "cup", "kettle", "tea");

    order("order-1", "tea", null);
    expectCart("The order for tea commits", 1, "cup", "kettle");

    order("order-2", "kettle", null);
    expectCart("Kettles are sold out, so that order rolls back", 0, "cup", "kettle");

    order("order-3", "cup", LOSE_THE_VERDICT);
    expectCart("The verdict on the cup is lost, so Settle checks back", 1, "kettle");

    carts.add(CUSTOMER, "tea");
    order("order-1", "tea", null);
    expectCart("More tea goes in, and the first order is sent again", 1, "kettle", "tea");
  }

  private void order(String id, String item, String fault) throws Exception {
    producer.sendMessageInTransaction(OrderService.order(id, CUSTOMER, item), fault);
  }

  private void expectCart(String event, int messages, String... items) throws Exception {
    if (!deliveries.tryAcquire(messages, 2, TimeUnit.MINUTES)) {
      throw new IllegalStateException(event + ": no message came");
    }
    List<String> cart = carts.items(CUSTOMER);
    System.out.printf("%-56s cart: %s%n", event, cart);
    if (!cart.equals(List.of(items))) {
      throw new IllegalStateException("the cart should hold " + List.of(items));
    }
  }
}
