package settle;

import static org.assertj.core.api.Assertions.assertThat;
import static settle.harness.Clients.TIMEOUT_MILLIS;
import static settle.harness.Clients.queue;
import static settle.harness.Messages.body;
import static settle.harness.Server.CLUSTER;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import settle.harness.SettleOnly;
import settle.harness.Subscriber;

class AttributesTest extends AdminTest {
  @Test
  void topicAttributesArePatchedAndOutlastOtherUpdates() throws Exception {
    mqadmin.createTopic(topic, 1, "-a +message.type=FIFO,+reserve.time=12");
    mqadmin.run("updateTopicPerm -c %s -t %s -p 4", CLUSTER, topic);
    assertThat(topicAttributes()).isEqualTo(Map.of("message.type", "FIFO", "reserve.time", "12"));

    mqadmin.createTopic(topic, 1, "--attributes=-reserve.time");

    assertThat(topicAttributes()).isEqualTo(Map.of("message.type", "FIFO"));
  }

  @Test
  @SettleOnly("has no such attributes")
  void badValuesAreRefusedAndChangeNothing() throws Exception {
    mqadmin.createTopic(topic, 1, "-a +retention=12h");

    for (String bad : List.of("retention=soon", "max.age=0s", "max.bytes=-1", "reserve.time=1h")) {
      assertThat(mqadmin.refusal("updateTopic -b %s -t %s -a +%s", server.broker(), topic, bad))
          .contains("attribute '" + bad.split("=")[0] + "'");
    }

    assertThat(topicAttributes()).isEqualTo(Map.of("retention", "12h"));
  }

  @Test
  @SettleOnly("has no such attributes")
  void groupsScheduleAndLimitOverrideTheClients() throws Exception {
    fill(1);
    mqadmin.run("updateSubGroup -c %s -g %s --attributes %s", CLUSTER, group,
        "+retry.override=true,+retry.schedule=10ms~20ms");
    mqadmin.run("updateSubGroup -c %s -g %s -r 2", CLUSTER, group);

    Subscriber failing = clients.subscriber(group, topic).failing(message -> true).start();
    failing.discoverRetryTopic();

    assertThat(body(clients.readOnlyMessage(queue("%DLQ%" + group, 0)))).isEqualTo("q0-0");
    assertThat(failing.inbox.bodies()).hasSize(3);
    assertThat(waits()).containsExactly(10L, 20L, 20L, 20L);
  }

  @Test
  void retryPolicyIsShownWithTheSameWaits() throws Exception {
    mqadmin.run("updateSubGroup -c %s -g %s -p %s", CLUSTER, group,
        "{'type':'EXPONENTIAL',"
            + "'exponentialRetryPolicy':{'initial':100,'max':1000,'multiplier':3}}");
    assertThat(waits()).containsExactly(100L, 300L, 900L, 1000L);

    mqadmin.run("updateSubGroup -c %s -g %s -p %s", CLUSTER, group,
        "{'type':'CUSTOMIZED','customizedRetryPolicy':{'next':[1,2,3,4,5]}}");
    assertThat(waits()).containsExactly(3L, 4L, 5L, 5L);

    mqadmin.run("updateSubGroup -c %s -g %s", CLUSTER, group);
    assertThat(waits()).containsExactly(10_000L, 30_000L, 60_000L, 120_000L);
  }

  private Map<String, String> topicAttributes() throws Exception {
    return clients.requests().getTopicConfig(server.broker(), topic, TIMEOUT_MILLIS)
        .getAttributes();
  }

  private List<Long> waits() throws Exception {
    var policy =
        clients.requests().getSubscriptionGroupConfig(server.broker(), group, TIMEOUT_MILLIS)
        .getGroupRetryPolicy().getRetryPolicy();
    return IntStream.range(0, 4).mapToObj(policy::nextDelayDuration).toList();
  }
}
