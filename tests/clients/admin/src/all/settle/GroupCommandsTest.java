package settle;

import static org.assertj.core.api.Assertions.assertThat;
import static settle.harness.Clients.queue;
import static settle.harness.Clients.unique;
import static settle.harness.Messages.numbered;
import static settle.harness.Messages.timeBetweenMessages;
import static settle.harness.Server.BROKER;
import static settle.harness.Server.CLUSTER;
import static settle.harness.Server.HOST;

import java.util.Date;
import java.util.List;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.common.MQVersion;
import org.apache.rocketmq.common.UtilAll;
import org.junit.jupiter.api.Test;
import settle.harness.Clients;
import settle.harness.SettleOnly;
import settle.harness.Subscriber;

class GroupCommandsTest extends AdminTest {
  @Test
  void configIsShownBackUntilTheGroupIsDeleted() throws Exception {
    mqadmin.run("updateSubGroup -b %s -g %s -s false -r 5", server.broker(), group);
    assertThat(mqadmin.run("getConsumerConfig -g %s", group).lines())
        .contains("consumeEnable = false", "consumeBroadcastEnable = false", "retryMaxTimes = 5");

    mqadmin.run("deleteSubGroup -c %s -g %s", CLUSTER, group);

    assertThat(mqadmin.run("getConsumerConfig -g %s", group)).doesNotContain(group);
  }

  @Test
  void progressShowsWhatIsUnreadAndWhenTheLastReadWasStored() throws Exception {
    fill(3, 5);
    consume(3, 5).stop();
    clients.fill(queue(topic, 1), numbered("unread", 4));
    long stored = clients.read(queue(topic, 1), 9).get(4).getStoreTimestamp();
    String time = UtilAll.formatDate(new Date(stored), UtilAll.YYYY_MM_DD_HH_MM_SS);

    assertThat(mqadmin.run("consumerProgress -g %s", group))
        .contains(progress(0, 3, 3), progress(1, 9, 5), "Diff Total: 4\n", time);
    assertThat(mqadmin.attempt("consumerProgress")).containsPattern("\n" + group + " 0 .* 4\n");
    assertThat(mqadmin.run("brokerConsumeStats -b %s", server.broker()))
        .contains("%s %s %s 1 9 5 4 %s".formatted(topic, group, BROKER, time));
    assertThat(mqadmin.attempt("topicList -c")).contains(CLUSTER + " " + topic + " " + group);
  }

  @Test
  void onlineConsumerIsShownAndAskedForItsStatus() throws Exception {
    fill(2);
    Subscriber subscriber = consume(2);
    String id = onlyClientId();

    assertThat(mqadmin.run("consumerConnection -g %s", group))
        .contains(id, HOST, "JAVA", MQVersion.getVersionDesc(MQVersion.CURRENT_VERSION))
        .contains(topic + " *", "CONSUME_PASSIVELY", "CLUSTERING", "CONSUME_FROM_FIRST_OFFSET");
    assertThat(mqadmin.run("consumerStatus -g %s -i %s", group, id))
        .contains("#Consumer Offset#", "%s %s 0 2\n".formatted(topic, BROKER));
    assertThat(mqadmin.run("consumerProgress -g %s -s true", group))
        .contains("%s %s 0 2 2 %s 0 ".formatted(topic, BROKER, id.split("@")[0]));

    subscriber.stop();
    assertThat(mqadmin.refusal("consumerConnection -g %s", group)).contains("CODE: 206");
  }

  @Test
  void onlineProducerIsShown() throws Exception {
    fill(1);
    DefaultMQProducer producer = clients.producer();
    Clients.announce(producer, topic);

    mqadmin.awaitOutput("producerConnection -t " + topic + " -g " + producer.getProducerGroup(),
        producer.buildMQClientId(), HOST, "JAVA");
    assertThat(mqadmin.run("producer -b %s", server.broker()))
        .containsPattern(producer.getProducerGroup() + "\\).*" + producer.getInstanceName());
    mqadmin.refusal("producerConnection -t %s -g %s", topic, unique("absent"));
  }

  @Test
  void resetMakesAnOnlineGroupReadAgainFromThatTime() throws Exception {
    fill(2);
    long time = timeBetweenMessages();
    clients.fill(queue(topic, 0), List.of("late"));
    Subscriber subscriber = consume(3);

    assertThat(mqadmin.run("resetOffsetByTime -g %s -t %s -s %d", group, topic, time))
        .contains(BROKER + " 0 2\n");

    assertThat(subscriber.inbox.awaitBodies(4))
        .containsExactlyInAnyOrder("q0-0", "q0-1", "late", "late");
  }

  @Test
  @SettleOnly("leaves the offsets of a broadcast group's members as they are")
  void resetReachesEveryMemberOfABroadcastGroup() throws Exception {
    fill(1);
    long time = timeBetweenMessages();
    clients.fill(queue(topic, 0), List.of("late"));
    List<Subscriber> members = List.of(member(), member());
    for (Subscriber member : members) {
      member.broadcast().with(it -> it.setPersistConsumerOffsetInterval(3_600_000)).start();
      member.awaitProgress(queue(topic, 0), 2);
    }
    // A client saves its offsets 10 s after it starts, and a reset takes it 10 s. The two writes
    // of its file can overwrite each other.
    Thread.sleep(2000);

    mqadmin.run("resetOffsetByTime -g %s -t %s -s %d", group, topic, time);

    members.forEach(member -> member.inbox.awaitExactly(List.of("q0-0", "late", "late")));

    members.forEach(Subscriber::stop);
    assertThat(mqadmin.refusal("resetOffsetByTime -g %s -t %s -s 1", group, topic))
        .contains("none is online");
  }

  @Test
  void skipMovesAnOfflineGroupToTheEnd() throws Exception {
    fill(1, 1);
    consume(1, 1).stop();
    clients.fill(queue(topic, 0), numbered("skipped", 6));

    mqadmin.run("skipAccumulatedMessage -g %s -t %s", group, topic);

    assertThat(mqadmin.run("consumerProgress -g %s", group))
        .contains(progress(0, 7, 7), progress(1, 1, 1));
  }

  @Test
  @SettleOnly("ignores the option, and skips the messages")
  void resetWithoutForceOnlyGoesBack() throws Exception {
    fill(2, 2);
    long time = timeBetweenMessages();
    clients.fill(queue(topic, 1), numbered("late", 2));
    clients.storeOffset(group, queue(topic, 0), 1);
    clients.storeOffset(group, queue(topic, 1), 4);

    mqadmin.run("resetOffsetByTime -g %s -t %s -s %d -f false", group, topic, time);

    assertThat(mqadmin.run("consumerProgress -g %s", group))
        .contains(progress(0, 2, 1), progress(1, 4, 2));
  }

  @Test
  void cloneGivesAnotherGroupTheSameOffsets() throws Exception {
    fill(3, 2);
    consume(3, 2).stop();
    clients.fill(queue(topic, 0), numbered("unread", 2));
    String copy = unique("copy");
    mqadmin.run("updateSubGroup -c %s -g %s", CLUSTER, copy);

    mqadmin.run("cloneGroupOffset -s %s -d %s -t %s", group, copy, topic);

    assertThat(clients.storedOffset(copy, queue(topic, 0))).isEqualTo(3);
    assertThat(clients.storedOffset(copy, queue(topic, 1))).isEqualTo(2);
  }
}
