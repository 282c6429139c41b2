package settle;

import static org.assertj.core.api.Assertions.assertThat;
import static settle.harness.Clients.TIMEOUT_MILLIS;
import static settle.harness.Clients.queue;
import static settle.harness.Messages.numbered;
import static settle.harness.Server.BROKER;
import static settle.harness.Server.CLUSTER;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.rocketmq.client.impl.MQClientAPIImpl;
import org.apache.rocketmq.common.TopicConfig;
import org.apache.rocketmq.remoting.protocol.RemotingCommand;
import org.apache.rocketmq.remoting.protocol.RequestCode;
import org.apache.rocketmq.remoting.protocol.header.PopMessageRequestHeader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import settle.harness.Clients;
import settle.harness.Server;
import settle.harness.SettleOnly;

/** Commands and options that 4.9.8 lacks. */
class NewerCommandsTest extends AdminTest {
  @Test
  void listsCreateEachTopicAndGroup(@TempDir Path folder) throws Exception {
    Path topics = Files.writeString(folder.resolve("topics"), """
        [{"topicName":"%1$s-a","readQueueNums":2,"writeQueueNums":2},
         {"topicName":"%1$s-b","readQueueNums":3,"writeQueueNums":3}]""".formatted(topic));
    Path groups = Files.writeString(folder.resolve("groups"), """
        [{"groupName":"%1$s-a"},{"groupName":"%1$s-b","retryMaxTimes":4}]""".formatted(group));

    mqadmin.run("updateTopicList -c %s -f %s", CLUSTER, topics);
    mqadmin.run("updateSubGroupList -c %s -f %s", CLUSTER, groups);

    mqadmin.awaitOutput("topicRoute -t " + topic + "-a", "\"readQueueNums\":2");
    mqadmin.awaitOutput("topicRoute -t " + topic + "-b", "\"readQueueNums\":3");
    assertThat(mqadmin.run("getConsumerConfig -g %s-a", group)).contains("retryMaxTimes = 16\n");
    assertThat(mqadmin.run("getConsumerConfig -g %s-b", group)).contains("retryMaxTimes = 4\n");
  }

  @Test
  void oneQueueIsResetToAnOffset() throws Exception {
    fill(5, 5);
    consume(5, 5).stop();

    mqadmin.run("resetOffsetByTime -g %s -t %s -s now -b %s -q 1 -o 2", group, topic,
        server.broker());

    assertThat(mqadmin.run("consumerProgress -g %s -t %s", group, topic))
        .contains(progress(0, 5, 5), progress(1, 5, 2));
  }

  @Test
  @SettleOnly("shows such messages in a topic of their own")
  void leasedMessagesThatCameBackCountAsLag() throws Exception {
    fill(3);
    mqadmin.run("setConsumeMode -c %s -t %s -g %s -m POP", CLUSTER, topic, group);
    var pop = new PopMessageRequestHeader();
    pop.setConsumerGroup(group);
    pop.setTopic(topic);
    pop.setQueueId(-1);
    pop.setMaxMsgNums(2);
    pop.setInvisibleTime(1);

    var request = RemotingCommand.createRequestCommand(RequestCode.POP_MESSAGE, pop);
    clients.requests().getRemotingClient().invokeSync(server.broker(), request, TIMEOUT_MILLIS);

    mqadmin.awaitOutput("consumerProgress -g " + group, progress(0, 3, 2),
        "%RETRY%" + group + " " + BROKER + " 0 2 0 2 ", "Diff Total: 3\n");
    assertThat(mqadmin.run("topicList")).doesNotContain("#");
  }

  @Test
  @SettleOnly("leaves out the last when it is alone on its page")
  void pagesOfAnySizeAddUpToEveryConfig() throws Exception {
    try (Server own = Server.start(); Clients ownClients = new Clients(own)) {
      List<String> names = numbered("name", 5);
      for (String name : names) {
        ownClients.createQueue(name);
        ownClients.storeOffset(name, queue(name, 0), 0);
      }

      MQClientAPIImpl admin = ownClients.requests();
      for (int size = 1; size <= 6; size++) {
        // A client does not pass this setting on to the instance that makes its requests.
        ownClients.producer().getDefaultMQProducerImpl().getmQClientFactory().getClientConfig()
            .setMaxPageSizeInGetMetadata(size);

        assertThat(admin.getAllTopicConfig(own.broker(), TIMEOUT_MILLIS).getTopicConfigTable()
            .keySet()).containsAll(names);
        assertThat(admin.getAllSubscriptionGroup(own.broker(), TIMEOUT_MILLIS)
            .getSubscriptionGroupTable()).containsOnlyKeys(names);
      }
    }
  }

  @Test
  @SettleOnly("sends it, and the tool hangs up")
  void replyTooLargeForAFrameIsRefusedButCanBeHadInPages() throws Exception {
    try (Server own = Server.start(); Clients ownClients = new Clients(own)) {
      MQClientAPIImpl requests = ownClients.requests();
      for (int batch = 0; batch < 5; batch++) {
        List<TopicConfig> topics =
            numbered("batch" + batch, 850).stream().map(TopicConfig::new).toList();
        topics.forEach(each -> each.setAttributes(Map.of("+note", "x".repeat(4000))));
        requests.createTopicList(own.broker(), topics, TIMEOUT_MILLIS);
      }

      var unpaged = RemotingCommand.createRequestCommand(RequestCode.GET_ALL_TOPIC_CONFIG, null);
      assertThat(requests.getRemotingClient().invokeSync(own.broker(), unpaged, TIMEOUT_MILLIS)
          .getRemark()).contains("would not fit");
      assertThat(requests.getAllTopicConfig(own.broker(), TIMEOUT_MILLIS).getTopicConfigTable()
          .keySet()).filteredOn(name -> name.startsWith("batch")).hasSize(5 * 850);
    }
  }
}
