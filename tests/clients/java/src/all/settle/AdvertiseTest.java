package settle;

import static org.assertj.core.api.Assertions.assertThat;
import static settle.harness.Messages.numbered;

import java.net.InetSocketAddress;
import java.util.List;
import org.apache.rocketmq.client.producer.SendResult;
import org.apache.rocketmq.common.message.MessageDecoder;
import org.apache.rocketmq.common.message.MessageExt;
import org.junit.jupiter.api.Test;
import settle.harness.Clients;
import settle.harness.Forwarder;
import settle.harness.Inbox;
import settle.harness.Server;
import settle.harness.SettleOnly;

@SettleOnly("RocketMQ advertises the port that it listens on")
class AdvertiseTest {
  @Test
  void clientsReachTheBrokerThroughTheAdvertisedPort() throws Exception {
    int port = Server.sparePort();
    String text = "x".repeat(4000);
    List<String> bodies = numbered(text, 50);
    try (Server server = Server.start("--advertise", Server.HOST + ":" + port);
        Forwarder forwarder = new Forwarder(port, server.brokerPort());
        Clients clients = new Clients(server)) {
      List<SendResult> sent = clients.send("orders", bodies);
      Inbox inbox = clients.subscriber("billing", "orders").start().inbox;

      inbox.awaitExactly(bodies);
      assertThat(forwarder.bytesToServer()).isGreaterThan(bodies.size() * text.length());
      assertThat(forwarder.bytesToClients()).isGreaterThan(bodies.size() * text.length());
      var advertised = new InetSocketAddress(Server.HOST, port);
      assertThat(MessageDecoder.decodeMessageId(sent.get(0).getOffsetMsgId()).getAddress())
          .isEqualTo(advertised);
      assertThat(inbox.messages()).extracting(MessageExt::getStoreHost).containsOnly(advertised);
    }
  }
}
