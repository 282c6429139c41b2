package settle;

import java.io.IOException;
import java.util.List;
import org.apache.rocketmq.spring.annotation.RocketMQMessageListener;
import org.junit.jupiter.api.Test;
import settle.harness.Server;
import settle.harness.SettleOnly;
import settle.harness.User;

@SettleOnly(User.WHY_SETTLE_ONLY)
class SecurityTest extends SpringTest {
  @RocketMQMessageListener(topic = TOPIC, consumerGroup = GROUP, tlsEnable = "true")
  static class Secured extends ListenerTest.Recorder {}

  @Override
  protected Server chooseServer() throws IOException {
    return User.server();
  }

  @Test
  void templateAndListenerTakeTheirKeysFromProperties() throws Exception {
    User sender = User.with("send:" + topic);
    User reader = User.with("read:" + topic, "group:" + group);

    template(
        "rocketmq.producer.access-key=" + sender.name(),
        "rocketmq.producer.secret-key=" + sender.secret(),
        "rocketmq.producer.tls-enable=true").syncSend(topic, "order");

    listener(Secured.class,
        "rocketmq.consumer.access-key=" + reader.name(),
        "rocketmq.consumer.secret-key=" + reader.secret()).inbox.awaitExactly(List.of("order"));
  }
}
