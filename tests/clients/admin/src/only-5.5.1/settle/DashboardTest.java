package settle;

import static org.assertj.core.api.Assertions.assertThat;
import static settle.harness.Await.eventually;
import static settle.harness.Clients.TIMEOUT_MILLIS;
import static settle.harness.Clients.queue;
import static settle.harness.Messages.bodies;
import static settle.harness.Messages.keyed;
import static settle.harness.Messages.numbered;
import static settle.harness.Refusals.ILLEGAL_OPERATION;
import static settle.harness.Refusals.assertRefused;
import static settle.harness.Server.BROKER;
import static settle.harness.Server.CLUSTER;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.rocketmq.client.producer.SendResult;
import org.apache.rocketmq.common.TopicConfig;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.message.MessageQueue;
import org.apache.rocketmq.remoting.protocol.subscription.SubscriptionGroupConfig;
import org.apache.rocketmq.tools.admin.DefaultMQAdminExt;
import org.apache.rocketmq.tools.admin.api.TrackType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import settle.harness.Clients;
import settle.harness.SettleOnly;
import settle.harness.Subscriber;

/** The calls that rocketmq-dashboard makes for each of its pages, on the VIP channel as it does. */
class DashboardTest extends AdminTest {
  private final DefaultMQAdminExt admin = new DefaultMQAdminExt(TIMEOUT_MILLIS);

  @BeforeEach
  void startAdmin() throws Exception {
    admin.setVipChannelEnabled(true);
    clients.adopt(admin, admin::shutdown).start();
  }

  @Test
  void clusterPage() throws Exception {
    String broker = admin.examineBrokerClusterInfo().getBrokerAddrTable().get(BROKER)
        .selectBrokerAddr();

    assertThat(broker).isEqualTo(server.broker());
    assertThat(admin.getBrokerConfig(broker)).containsEntry("brokerClusterName", CLUSTER);
    for (String rates : List.of("putTps", "getTotalTps", "getTransferredTps")) {
      eventually(() -> assertThat(admin.fetchBrokerRuntimeStats(broker).getTable().get(rates))
          .matches("([\\d.E-]+ *){1,3}"));
    }
  }

  @Test
  @SettleOnly("samples its counters, so they are late and miss what came before the first sample")
  void homeCharts() throws Exception {
    fill(4);
    consume(4);

    var in = admin.viewBrokerStatsData(server.broker(), "TOPIC_PUT_NUMS", topic);
    var out = admin.viewBrokerStatsData(server.broker(), "GROUP_GET_NUMS", topic + "@" + group);

    assertThat(List.of(in.getStatsHour(), in.getStatsDay(), out.getStatsHour(), out.getStatsDay()))
        .allMatch(figures -> figures.getSum() == 4 && figures.getTps() > 0);
  }

  @Test
  void topicPage() throws Exception {
    var config = new TopicConfig(topic, 2, 2, 6);
    config.setAttributes(Map.of("+message.type", "NORMAL"));
    admin.createAndUpdateTopicConfig(server.broker(), config);
    eventually(() -> assertThat(admin.fetchAllTopicList().getTopicList()).contains(topic));
    clients.fill(queue(topic, 1), numbered("order", 3));

    assertThat(clients.requests().getSystemTopicList(TIMEOUT_MILLIS).getTopicList())
        .contains(CLUSTER, BROKER, "TBW102").doesNotContain(topic);
    assertThat(admin.getAllTopicConfig(server.broker(), TIMEOUT_MILLIS).getTopicConfigTable()
        .get(topic).getAttributes()).isEqualTo(Map.of("message.type", "NORMAL"));
    assertThat(admin.examineTopicConfig(server.broker(), topic).getReadQueueNums()).isEqualTo(2);
    assertThat(admin.examineTopicStats(topic).getOffsetTable().get(queue(topic, 1)).getMaxOffset())
        .isEqualTo(3);
    assertThat(admin.getTopicClusterList(topic)).containsExactly(CLUSTER);

    admin.deleteTopicInBroker(Set.of(server.broker()), topic);
    admin.deleteTopicInNameServer(Set.of(server.nameServer()), topic);
    eventually(() -> assertThat(admin.fetchAllTopicList().getTopicList()).doesNotContain(topic));
  }

  @Test
  void consumerPage() throws Exception {
    fill(3);
    Subscriber subscriber = consume(3);
    MessageQueue queue = queue(topic, 0);
    String id = onlyClientId();

    assertThat(admin.queryTopicConsumeByWho(topic).getGroupList()).containsExactly(group);
    assertThat(admin.examineConsumerConnectionInfo(group).getSubscriptionTable())
        .containsKey(topic);
    assertThat(admin.getConsumerRunningInfo(group, id, false).getMqTable()).containsKey(queue);
    assertThat(admin.getConsumeStatus(topic, group, null)).isEqualTo(Map.of(id, Map.of(queue, 3L)));
    subscriber.stop();

    assertThat(admin.resetOffsetByTimestamp(topic, group, 1, true)).isEqualTo(Map.of(queue, 0L));
    assertThat(admin.examineConsumeStats(group, topic).computeTotalDiff()).isEqualTo(3);
  }

  @Test
  @SettleOnly("keeps to a reset that no member has followed, whatever a tool then stores")
  void olderResetAfterANewerOne() throws Exception {
    fill(3);
    admin.resetOffsetByTimestamp(topic, group, 1, true);

    admin.resetOffsetByTimestampOld(group, topic, -1, true);

    assertThat(clients.storedOffset(group, queue(topic, 0))).isEqualTo(3);
  }

  @Test
  void groupIsEditedAndDeleted() throws Exception {
    fill(1);
    SubscriptionGroupConfig config = admin.examineSubscriptionGroupConfig(server.broker(), group);
    config.setConsumeMessageOrderly(true);
    admin.createAndUpdateSubscriptionGroupConfig(server.broker(), config);
    assertThat(admin.examineSubscriptionGroupConfig(server.broker(), group)).isEqualTo(config);

    admin.deleteSubscriptionGroup(server.broker(), group, true);
    for (String own : List.of("%RETRY%" + group, "%DLQ%" + group)) {
      admin.deleteTopicInBroker(Set.of(server.broker()), own);
      admin.deleteTopicInNameServer(Set.of(server.nameServer()), own);
    }

    assertThat(admin.examineSubscriptionGroupConfig(server.broker(), group)).isNull();
  }

  @Test
  void producerAndMessagePages() throws Exception {
    fill(1);
    SendResult sent = clients.send(keyed(topic, "order-7", "paid"));
    Subscriber subscriber = consume(2);
    Clients.announce(clients.producer(), topic);

    eventually(() -> assertThat(admin.examineProducerConnectionInfo(
        clients.producer().getProducerGroup(), topic).getConnectionSet()).hasSize(1));
    eventually(() -> assertThat(bodies(
        admin.queryMessage(topic, "order-7", 64, 0, Long.MAX_VALUE).getMessageList()))
        .containsExactly("paid"));
    MessageExt found = admin.viewMessage(topic, sent.getOffsetMsgId());
    assertThat(admin.messageTrackDetail(found)).singleElement()
        .hasFieldOrPropertyWithValue("trackType", TrackType.CONSUMED);
    assertThat(admin.consumeMessageDirectly(group, onlyClientId(), topic, sent.getOffsetMsgId())
        .getConsumeResult()).hasToString("CR_SUCCESS");
    subscriber.inbox.awaitExactly(List.of("q0-0", "paid", "paid"));
  }

  @Test
  @SettleOnly("drops the route, until the broker next registers")
  void routeAloneCannotBeDeleted() throws Exception {
    fill(1);

    assertThat(assertRefused(ILLEGAL_OPERATION,
        () -> admin.deleteTopicInNameServer(Set.of(server.nameServer()), topic)))
        .contains("keeps its route");

    assertThat(clients.read(queue(topic, 0), 1)).hasSize(1);
  }
}
