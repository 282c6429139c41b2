package settle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static settle.harness.Clients.queue;
import static settle.harness.Messages.message;
import static settle.harness.Messages.numbered;
import static settle.harness.Server.BROKER;
import static settle.harness.Server.CLUSTER;

import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import settle.harness.KillTest;
import settle.harness.SettleOnly;

/** Commands about the whole broker, so each test has its own. */
@Order(1)
class BrokerCommandsTest extends KillTest {
  private Mqadmin mqadmin;

  @BeforeEach
  void pointMqadmin() {
    mqadmin = new Mqadmin(server);
  }

  @Test
  void statusAndConfigDescribeTheBroker() throws Exception {
    mqadmin.createTopic(TOPIC, 1);
    before.fill(queue(TOPIC, 0), numbered("order", 7));
    long oldest = before.read(queue(TOPIC, 0), 7).get(0).getStoreTimestamp();

    assertThat(mqadmin.run("brokerStatus -b %s", server.broker()))
        .contains("msgPutTotalTodayNow : 7\n", "msgGetTotalTodayNow : 7\n")
        .contains("earliestMessageTimeStamp : " + oldest, "brokerVersionDesc : V5_5_1")
        .containsPattern("commitLogDiskRatio : 0\\.\\d+\n");
    assertThat(mqadmin.run("clusterList -m")).contains(CLUSTER + " " + BROKER + " 0 0 7 7\n");
    assertThat(mqadmin.run("getBrokerConfig -b %s", server.broker()))
        .contains("listenPort = " + server.brokerPort(), "flushDiskType = SYNC_FLUSH");
    assertThat(mqadmin.run("getNamesrvConfig"))
        .contains("listenPort = " + server.nameServer().split(":")[1]);
  }

  @Test
  @SettleOnly("lacks names that the 4.9.8 tool fails without")
  void clusterIsListedAndItsConfigExported(@TempDir Path folder) throws Exception {
    mqadmin.run("exportConfigs -c %s -f %s", CLUSTER, folder);

    assertThat(folder.resolve("configs.json")).content().contains("SYNC_FLUSH", BROKER);
    assertThat(mqadmin.run("clusterList"))
        .contains(CLUSTER + " " + BROKER + " 0 " + server.broker() + " V5_5_1 0.00");
  }

  @Test
  @SettleOnly("samples its counters, so they are late and miss what came before the first sample")
  void statisticsCountEveryMessageAtOnce(@TempDir Path folder) throws Exception {
    mqadmin.createTopic(TOPIC, 1);
    before.fill(queue(TOPIC, 0), numbered("order", 9));
    before.puller(GROUP).pull(queue(TOPIC, 0), "*", 0, 6);
    before.storeOffset(GROUP, queue(TOPIC, 0), 4);

    String rate = "(?!0\\.00)\\d+\\.\\d\\d";
    assertThat(mqadmin.run("statsAll"))
        .containsPattern("%s %s 5 %s %s 9 6\n".formatted(TOPIC, GROUP, rate, rate));
    assertThat(mqadmin.run("consumerProgress -g %s", GROUP))
        .containsPattern("Consume TPS: " + rate)
        .contains(BROKER + (Mqadmin.IS_4 ? " 0 9 4 5 " : " 0 9 4 5 2 "));
    mqadmin.run("exportMetrics -c %s -f %s", CLUSTER, folder);
    assertThat(folder.resolve("metrics.json")).content().containsPattern("\"topicSize\": ?1\\b");
  }

  @Test
  @SettleOnly("forgets a wiped permission when the name server restarts")
  void changesOutlastACrash() throws Exception {
    mqadmin.createTopic(TOPIC, 1);
    mqadmin.createTopic("deleted", 1);
    before.fill(queue(TOPIC, 0), numbered("order", 5));
    mqadmin.run("deleteTopic -c %s -t deleted", CLUSTER);
    mqadmin.run("updateSubGroup -c %s -g %s -r 3", CLUSTER, GROUP);
    mqadmin.run("skipAccumulatedMessage -g %s -t %s", GROUP, TOPIC);
    mqadmin.run("updateKvConfig -s ORDER_TOPIC_CONFIG -k kept -v %s:3", BROKER);
    mqadmin.run("updateKvConfig -s ORDER_TOPIC_CONFIG -k dropped -v %s:3", BROKER);
    mqadmin.run("deleteKvConfig -s ORDER_TOPIC_CONFIG -k dropped");
    mqadmin.run("wipeWritePerm -b %s", BROKER);

    crash();

    assertThat(mqadmin.run("topicList").lines()).contains(TOPIC).doesNotContain("deleted");
    assertThat(mqadmin.run("getConsumerConfig -g %s", GROUP)).contains("retryMaxTimes = 3\n");
    assertThat(mqadmin.run("consumerProgress -g %s", GROUP)).contains(BROKER + " 0 5 5 0 ");
    assertThat(mqadmin.run("updateOrderConf -m get -t kept")).contains(BROKER + ":3");
    assertThat(mqadmin.refusal("updateOrderConf -m get -t dropped")).contains("CODE: 22");
    assertThat(mqadmin.run("topicRoute -t %s", TOPIC)).contains("\"perm\":4");
    assertThatThrownBy(() -> after.send(message(TOPIC, "drained"))).hasMessageContaining("route");

    mqadmin.run("addWritePerm -b %s", BROKER);
    assertThat(mqadmin.run("topicRoute -t %s", TOPIC)).contains("\"perm\":6");
  }

  @Test
  @SettleOnly("carries these out")
  void refusalsSayWhy() throws Exception {
    String broker = server.broker();

    assertThat(mqadmin.refusal("updateBrokerConfig -b %s -k flushDiskType -v ASYNC_FLUSH", broker))
        .contains("cannot be changed over the network");
    assertThat(mqadmin.refusal("updateNamesrvConfig -k orderMessageEnable -v false"))
        .contains("cannot be changed over the network");
    assertThat(mqadmin.refusal("cleanUnusedTopic -b %s", broker)).contains("cleans by itself");
    assertThat(mqadmin.refusal("queryCq -b %s -t %s -q 0 -i 0", broker, TOPIC))
        .contains("storage files");
    assertThat(mqadmin.refusal("wipeWritePerm -b other")).contains("there is no broker 'other'");
    assertThat(mqadmin.refusal("updateSubGroup -b %s -g %s -q 0", broker, GROUP))
        .contains("would vanish");
    assertThat(mqadmin.refusal(Mqadmin.IS_4
        ? "deleteAccessConfig -b %s -a alice" : "listUser -b %s",
        broker)).contains("settle user");
  }
}
