package settle;

import static org.assertj.core.api.Assertions.assertThat;
import static settle.harness.Server.CLUSTER;

import org.apache.rocketmq.acl.common.AclClientRPCHook;
import org.apache.rocketmq.acl.common.SessionCredentials;
import org.junit.jupiter.api.Test;
import settle.harness.Clients;
import settle.harness.SettleOnly;
import settle.harness.User;

@SettleOnly(User.WHY_SETTLE_ONLY)
class RightsTest {
  @Test
  void adminChangesAndMonitorOnlyLooks() throws Exception {
    String topic = Clients.unique("topic");
    Mqadmin admin = as(User.ADMIN);
    Mqadmin monitor = as(User.with("monitor"));

    admin.createTopic(topic, 1);

    assertThat(admin.run("printMsg -t %s", topic)).contains("maxOffset=0");
    assertThat(monitor.run("topicList")).contains(topic);
    assertThat(monitor.run("topicStatus -t %s", topic)).contains("broker-a 0 0 0");
    assertThat(monitor.refusal("deleteTopic -c %s -t %s", CLUSTER, topic)).contains("'admin'");
    assertThat(new Mqadmin(User.server()).refusal("topicList")).contains("needs credentials");
  }

  private static Mqadmin as(User user) throws Exception {
    return new Mqadmin(
        User.server(), new AclClientRPCHook(new SessionCredentials(user.name(), user.secret())));
  }
}
