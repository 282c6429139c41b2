package settle;

import static org.assertj.core.api.Assertions.assertThat;
import static settle.harness.Await.eventually;
import static settle.harness.Clients.queue;
import static settle.harness.Clients.unique;
import static settle.harness.Messages.numbered;
import static settle.harness.Messages.tagged;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.rocketmq.client.impl.MQClientManager;
import org.apache.rocketmq.common.MixAll;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.message.MessageQueue;
import org.junit.jupiter.api.Test;
import settle.harness.Await;
import settle.harness.ClientTest;
import settle.harness.Messages;
import settle.harness.SettleOnly;
import settle.harness.Subscriber;

/** Groups whose members disagree on what they read, or cannot be told apart. */
@SettleOnly("RocketMQ skips messages, and leaves some queues unread while others are read twice")
class MixedGroupTest extends ClientTest {
  private static final int QUEUES = 4;

  @Test
  void membersWithDifferentTagsLoseNothing() throws Exception {
    assertNothingIsLost(member(topic).tags("red"), member(topic).tags("blue"));
  }

  @Test
  void membersWithDifferentConditionsLoseNothing() throws Exception {
    assertNothingIsLost(member(topic).where("TAGS = 'red'"), member(topic).where("TAGS = 'blue'"));
  }

  @Test
  void membersWithDifferentTopicsDrainThemAll() throws Exception {
    String other = unique("topic");
    clients.createTopic(topic, QUEUES);
    clients.createTopic(other, QUEUES);
    Subscriber first = member(topic).start();
    Subscriber loner = member(other).start();
    Subscriber second = member(topic).start();

    assertDrain(topic, first, second);
    assertDrain(other, loner);
  }

  @Test
  void topicThatDifferentMembersShareIsReadOnceWhoeverLeaves() throws Exception {
    String other = unique("topic");
    clients.createTopic(topic, QUEUES);
    clients.createTopic(other, QUEUES);
    Subscriber both = member(topic).alsoReading(other).start();
    awaitOneReaderPerQueue(both);
    Subscriber one = member(topic).start();
    Await.until("the newcomer has divided the queues", () -> !one.queueIds().isEmpty());
    List<String> shared = numbered("shared", 2 * QUEUES);
    List<String> own = numbered("own", 2 * QUEUES);
    List<String> all = Stream.concat(shared.stream(), own.stream()).toList();

    clients.send(topic, shared);
    clients.send(other, own);

    eventually(() -> assertThat(received(both, one))
        .extracting(Messages::body)
        .containsExactlyInAnyOrderElementsOf(all));
    both.stop();
    clients.send(topic, numbered("later", QUEUES));
    eventually(() -> assertThat(one.inbox.bodies()).containsAll(numbered("later", QUEUES)));
  }

  @Test
  void retryGoesOnlyToMemberWithItsTopic() throws Exception {
    String other = unique("topic");
    clients.createTopic(topic, QUEUES);
    clients.createTopic(other, QUEUES);
    Subscriber first = failingOnce(topic).start();
    Subscriber second = failingOnce(other).start();
    awaitOneReaderPerQueue(first);
    awaitOneReaderPerQueue(second);

    clients.send(topic, List.of("order"));
    clients.send(other, List.of("refund"));

    second.inbox.awaitExactly(List.of("refund", "refund"));
    first.inbox.awaitExactly(List.of("order", "order"));
  }

  @Test
  void membersWithOneClientIdShareTheQueuesUntilOneLeaves() throws Exception {
    clients.createTopic(topic, QUEUES);
    Subscriber first = startAsTwin(member(topic));
    Subscriber second = startAsTwin(member(topic));

    assertDrain(topic, first, second);

    first.stop();
    awaitOneReaderPerQueue(second);
  }

  @Test
  void orderlyMembersWithOneClientIdShareTheQueues() throws Exception {
    clients.createTopic(topic, QUEUES);

    assertDrain(topic, startAsTwin(member(topic).orderly()), startAsTwin(member(topic).orderly()));
  }

  private Subscriber member(String of) {
    return clients.subscriber(group, of);
  }

  private Subscriber failingOnce(String of) {
    return member(of).failing(message -> message.getReconsumeTimes() == 0).retryLevel(1);
  }

  /** Starts it under the test's one client id, but on connections of its own. */
  private Subscriber startAsTwin(Subscriber twin) throws Exception {
    return twin.with(it -> it.setInstanceName(group))
        .start()
        .with(it -> MQClientManager.getInstance().removeClientFactory(it.buildMQClientId()));
  }

  private void assertNothingIsLost(Subscriber red, Subscriber blue) throws Exception {
    List<MessageQueue> queues = clients.createTopic(topic, QUEUES);
    awaitOneReaderPerQueue(red.start(), blue.start());

    List<String> wanted = new ArrayList<>();
    for (MessageQueue queue : queues) {
      for (String tag : List.of("green", "red", "blue")) {
        clients.producer().send(tagged(topic, tag, tag + queue.getQueueId()), queue);
      }
      wanted.addAll(List.of("red" + queue.getQueueId(), "blue" + queue.getQueueId()));
    }

    MessageQueue deadLetters = queue(MixAll.getDLQTopic(group), 0);
    eventually(() ->
        assertThat(Stream.concat(received(red, blue), clients.read(deadLetters, 0).stream()))
            .extracting(Messages::body)
            .containsExactlyInAnyOrderElementsOf(wanted));
    assertThat(red.inbox.messages()).extracting(Message::getTags).containsOnly("red");
    assertThat(blue.inbox.messages()).extracting(Message::getTags).containsOnly("blue");
  }

  private void assertDrain(String of, Subscriber... members) throws Exception {
    awaitOneReaderPerQueue(members);
    List<String> orders = numbered("order", 3 * QUEUES);

    clients.send(of, orders);

    eventually(() -> assertThat(received(members))
        .extracting(Messages::body)
        .containsExactlyInAnyOrderElementsOf(orders));
  }

  private static void awaitOneReaderPerQueue(Subscriber... members) {
    eventually(() -> {
      List<List<Integer>> shares = Stream.of(members).map(Subscriber::queueIds).toList();
      assertThat(shares).allMatch(share -> share.size() == QUEUES / members.length);
      assertThat(shares.stream().flatMap(List::stream)).doesNotHaveDuplicates();
    });
  }

  private static Stream<MessageExt> received(Subscriber... members) {
    return Stream.of(members).flatMap(member -> member.inbox.messages().stream());
  }
}
