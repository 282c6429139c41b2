package settle;

import static org.assertj.core.api.Assertions.assertThat;
import static settle.harness.Clients.TIMEOUT_MILLIS;
import static settle.harness.Clients.queue;
import static settle.harness.Messages.numbered;
import static settle.harness.Server.BROKER;
import static settle.harness.Server.CLUSTER;

import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import settle.harness.ClientTest;
import settle.harness.Subscriber;

/** Gives each test mqadmin, pointed at the shared server. */
abstract class AdminTest extends ClientTest {
  protected Mqadmin mqadmin;

  @BeforeEach
  void pointMqadmin() {
    mqadmin = new Mqadmin(server);
  }

  /** Makes the topic with these many messages in its queues, and the group. */
  protected void fill(int... counts) throws Exception {
    mqadmin.createTopic(topic, counts.length);
    mqadmin.run("updateSubGroup -c %s -g %s -d true", CLUSTER, group);
    for (int id = 0; id < counts.length; id++) {
      clients.fill(queue(topic, id), numbered("q" + id, counts[id]));
    }
  }

  /** A member of the group that has not started, and that stores its offsets often. */
  protected Subscriber member() {
    return clients.subscriber(group, topic)
        .with(consumer -> consumer.setPersistConsumerOffsetInterval(200));
  }

  /** Starts a member of the group, and waits until the server knows that it has read all this. */
  protected Subscriber consume(int... counts) throws Exception {
    Subscriber subscriber = member().start();
    for (int id = 0; id < counts.length; id++) {
      subscriber.awaitProgress(queue(topic, id), counts[id]);
      clients.storeOffset(group, queue(topic, id), counts[id]);
    }
    mqadmin.awaitOutput("topicRoute -t %RETRY%" + group, server.broker());
    return subscriber;
  }

  /** The start of a line of consumerProgress. */
  protected String progress(int queue, int end, int offset) {
    return "%s %s %d %d %d %d ".formatted(topic, BROKER, queue, end, offset, end - offset);
  }

  protected String onlyClientId() throws Exception {
    List<String> ids =
        clients.requests().getConsumerIdListByGroup(server.broker(), group, TIMEOUT_MILLIS);
    assertThat(ids).hasSize(1);
    return ids.get(0);
  }
}
