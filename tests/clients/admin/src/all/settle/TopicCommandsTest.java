package settle;

import static org.assertj.core.api.Assertions.assertThat;
import static settle.harness.Await.eventually;
import static settle.harness.Clients.queue;
import static settle.harness.Clients.unique;
import static settle.harness.Messages.message;
import static settle.harness.Server.BROKER;
import static settle.harness.Server.CLUSTER;

import java.nio.file.Path;
import org.apache.rocketmq.common.UtilAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import settle.harness.SettleOnly;

class TopicCommandsTest extends AdminTest {
  @Test
  void createdTopicIsListedWithItsRouteAndCluster() throws Exception {
    mqadmin.run("updateTopic -b %s -t %s -r 3 -w 2", server.broker(), topic);

    mqadmin.awaitOutput("topicRoute -t " + topic, "\"readQueueNums\":3", "\"writeQueueNums\":2");
    assertThat(mqadmin.run("topicList").lines()).contains(topic, CLUSTER);
    assertThat(mqadmin.run("topicClusterList -t %s", topic).lines()).containsExactly(CLUSTER);
  }

  @Test
  void statusShowsEachQueuesOffsetsAndNewestMessage() throws Exception {
    fill(3, 5);
    long stored = clients.read(queue(topic, 1), 5).get(4).getStoreTimestamp();

    assertThat(mqadmin.run("topicStatus -t %s", topic))
        .contains(BROKER + " 0 0 3 ",
            BROKER + " 1 0 5 " + UtilAll.timeMillisToHumanString2(stored));
    assertThat(mqadmin.refusal("topicStatus -t %s", unique("missing"))).contains("CODE: 17");
  }

  @Test
  void permissionStopsSendsUntilItIsGivenBack() throws Exception {
    fill(1);

    mqadmin.run("updateTopicPerm -c %s -t %s -p 4", CLUSTER, topic);
    mqadmin.awaitOutput("topicRoute -t " + topic, "\"perm\":4");
    mqadmin.run("updateTopicPerm -b %s -t %s -p 6", server.broker(), topic);

    assertThat(clients.send(message(topic, "again")).getQueueOffset()).isEqualTo(1);
  }

  @Test
  void deletedTopicLosesItsRoute() throws Exception {
    fill(2);

    mqadmin.run("deleteTopic -c %s -t %s", CLUSTER, topic);

    eventually(() -> assertThat(mqadmin.run("topicList").lines()).doesNotContain(topic));
    assertThat(mqadmin.refusal("topicRoute -t %s", topic)).contains("CODE: 17");
  }

  @Test
  @SettleOnly("leaves the order out of routes unless orderMessageEnable is set")
  void orderedTopicsProducersUseTheQueuesOfItsOrderConf() throws Exception {
    mqadmin.createTopic(topic, 4, "-o true");
    assertThat(mqadmin.run("updateOrderConf -m get -t %s", topic)).contains(BROKER + ":4");

    mqadmin.run("updateOrderConf -m put -t %s -v %s:2", topic, BROKER);

    assertThat(clients.producer().fetchPublishMessageQueues(topic)).hasSize(2);
  }

  @Test
  void exportHasUsersTopicsAndGroupsButNotTheServersOwn(@TempDir Path folder) throws Exception {
    fill(1);

    mqadmin.run("exportMetadata -c %s -f %s", CLUSTER, folder);

    assertThat(folder.resolve("metadata.json")).content()
        .contains('"' + topic + '"', '"' + group + '"')
        .doesNotContain("TBW102", "%RETRY%");
  }
}
