package settle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static settle.harness.Messages.message;
import static settle.harness.Messages.tagged;

import java.util.List;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.producer.SendResult;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.message.MessageQueue;
import org.apache.rocketmq.remoting.protocol.SerializeType;
import org.junit.jupiter.api.Test;
import settle.harness.ClientTest;
import settle.harness.Messages;
import settle.harness.Server;
import settle.harness.Subscriber;
import settle.harness.Wiretap;

class TransportTest extends ClientTest {
  @Test
  void vipPortServesTheSameBroker() throws Exception {
    MessageQueue queue = clients.createQueue(topic);
    Wiretap tap = new Wiretap();
    DefaultMQProducer producer = clients.newProducer(tap);
    producer.setVipChannelEnabled(true);
    producer.start();
    Subscriber subscriber =
        clients.subscriber(group, topic).with(it -> it.setVipChannelEnabled(true)).start();

    producer.send(message(topic, "urgent"));

    assertThat(tap.addressesOf(Wiretap.SEND_MESSAGE_V2))
        .containsExactly(Server.HOST + ":" + server.vipPort());
    subscriber.inbox.awaitExactly(List.of("urgent"));
    assertThat(producer.maxOffset(queue)).isEqualTo(1);
  }

  @Test
  void binaryHeadersWorkLikeJsonOnes() throws Exception {
    clients.createQueue(topic);
    Wiretap binary =
        new Wiretap(request -> request.setSerializeTypeCurrentRPC(SerializeType.ROCKETMQ));
    DefaultMQProducer producer = clients.newProducer(binary);
    producer.start();
    Subscriber subscriber = clients.subscriber(group, topic, binary).start();

    SendResult sent = producer.send(tagged(topic, "已付款", "paid"));

    assertThat(subscriber.inbox.awaitMessages(1))
        .extracting(MessageExt::getMsgId, Message::getTags, Messages::body)
        .containsExactly(tuple(sent.getMsgId(), "已付款", "paid"));
  }
}
