package settle;

import static org.assertj.core.api.Assertions.assertThat;
import static settle.harness.Clients.queue;
import static settle.harness.Messages.body;
import static settle.harness.Messages.message;

import java.util.List;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.common.message.MessageExt;
import org.junit.jupiter.api.Test;
import settle.harness.ClientTest;
import settle.harness.Subscriber;

class NamespaceTest extends ClientTest {
  @Test
  void sameNamesInTwoNamespacesStayApart() throws Exception {
    clients.createQueue("east%" + topic);
    clients.createQueue("west%" + topic);
    Subscriber east = subscriberIn("east").start();
    Subscriber west = subscriberIn("west").start();

    sendIn("east", "sunrise");
    sendIn("west", "sunset");

    east.inbox.awaitExactly(List.of("sunrise"));
    west.inbox.awaitExactly(List.of("sunset"));
    assertThat(east.inbox.messages().get(0).getTopic()).isEqualTo(topic);
  }

  @Test
  void retriesAndDeadLettersStayInTheNamespace() throws Exception {
    clients.createQueue("east%" + topic);
    Subscriber subscriber = subscriberIn("east")
        .failing(message -> true)
        .retryLevel(1)
        .with(it -> it.setMaxReconsumeTimes(1))
        .start()
        .discoverRetryTopic();

    sendIn("east", "poison");

    assertThat(body(clients.readOnlyMessage(queue("%DLQ%east%" + group, 0)))).isEqualTo("poison");
    assertThat(subscriber.inbox.messages())
        .extracting(MessageExt::getReconsumeTimes)
        .containsExactly(0, 1);
  }

  private Subscriber subscriberIn(String namespace) {
    return clients.subscriber(group, topic).with(it -> it.setNamespace(namespace));
  }

  private void sendIn(String namespace, String body) throws Exception {
    DefaultMQProducer producer = clients.newProducer(null);
    producer.setNamespace(namespace);
    producer.start();
    producer.send(message(topic, body));
  }
}
