package settle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static settle.harness.Await.PATIENCE;
import static settle.harness.Messages.body;
import static settle.harness.Messages.message;
import static settle.harness.Messages.with;
import static settle.harness.Refusals.assertRefused;

import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.utils.MessageUtil;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageExt;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import settle.harness.ClientTest;
import settle.harness.Messages;
import settle.harness.Subscriber;

class RequestReplyTest extends ClientTest {
  private static final int SYSTEM_ERROR = 1;

  private Subscriber responder;

  @BeforeEach
  void startResponder() throws Exception {
    clients.createQueue(topic);
    responder = clients.subscriber(group, topic).start();
  }

  @Test
  void eachRequesterGetsItsOwnReply() throws Exception {
    Future<Message> first = request(requester(), "first");
    Future<Message> second = request(requester(), "second");

    for (MessageExt request : responder.inbox.awaitMessages(2)) {
      clients.send(with(replyTo(request, "re: " + body(request)), "city", "北京"));
    }

    assertThat(List.of(first.get(), second.get()))
        .extracting(Messages::body, it -> it.getProperty("city"))
        .containsExactly(tuple("re: first", "北京"), tuple("re: second", "北京"));
  }

  @Test
  void compressedReplyArrivesWhole() throws Exception {
    Future<Message> reply = request(requester(), "report");
    String text = "all work and no play ".repeat(5000);

    clients.send(replyTo(responder.inbox.awaitMessages(1).get(0), text));

    assertThat(body(reply.get())).isEqualTo(text);
  }

  @Test
  void replyToRequesterThatHasGoneIsRefused() throws Exception {
    DefaultMQProducer requester = requester();
    Future<Message> reply = request(requester, "hasty");
    MessageExt request = responder.inbox.awaitMessages(1).get(0);

    reply.cancel(true);
    requester.shutdown();

    assertRefused(SYSTEM_ERROR, () -> clients.send(replyTo(request, "too late")));
  }

  private DefaultMQProducer requester() throws Exception {
    DefaultMQProducer requester = clients.newProducer(null);
    requester.start();
    return requester;
  }

  private Future<Message> request(DefaultMQProducer requester, String body) {
    var reply =
        new FutureTask<>(() -> requester.request(message(topic, body), PATIENCE.toMillis()));
    new Thread(reply).start();
    return reply;
  }

  private static Message replyTo(MessageExt request, String body) throws Exception {
    return MessageUtil.createReplyMessage(request, body.getBytes(UTF_8));
  }
}
