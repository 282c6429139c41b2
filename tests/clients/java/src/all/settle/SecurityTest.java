package settle;

import static org.assertj.core.api.Assertions.assertThat;
import static settle.harness.Messages.body;
import static settle.harness.Messages.immune;
import static settle.harness.Messages.keyed;
import static settle.harness.Messages.message;
import static settle.harness.Refusals.NO_PERMISSION;
import static settle.harness.Refusals.assertRefused;

import java.io.IOException;
import java.util.List;
import org.apache.rocketmq.acl.common.AclClientRPCHook;
import org.apache.rocketmq.acl.common.SessionCredentials;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.producer.LocalTransactionState;
import org.apache.rocketmq.client.producer.SendResult;
import org.apache.rocketmq.client.producer.TransactionMQProducer;
import org.apache.rocketmq.remoting.RPCHook;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import settle.harness.ClientTest;
import settle.harness.Clients;
import settle.harness.Server;
import settle.harness.SettleOnly;
import settle.harness.Subscriber;
import settle.harness.Transactor;
import settle.harness.User;

@SettleOnly(User.WHY_SETTLE_ONLY)
class SecurityTest extends ClientTest {
  @Override
  protected Server chooseServer() throws IOException {
    return User.server();
  }

  @ParameterizedTest(name = "TLS: {0}")
  @ValueSource(booleans = {false, true})
  void leastRightsAreEnoughToSendConsumeAndRetry(boolean tls) throws Exception {
    DefaultMQProducer producer = clients.newProducer(hookOf(User.with("send:" + topic)));
    producer.setUseTLS(tls);
    producer.start();
    producer.send(keyed(topic, "订单", "fails"));
    producer.send(List.of(message(topic, "one"), message(topic, "two")));

    Subscriber subscriber = clients.subscriber(group, topic, hookOf(consumer()))
        .with(it -> it.setUseTLS(tls))
        .failing(it -> body(it).equals("fails") && it.getReconsumeTimes() == 0)
        .retryLevel(1)
        .start()
        .discoverRetryTopic();

    subscriber.inbox.awaitExactly(List.of("fails", "one", "two", "fails"));
  }

  @Test
  void orderlyConsumerLocksItsQueues() throws Exception {
    producer(hookOf(User.ADMIN)).send(message(topic, "first"));

    clients.subscriber(group, topic, hookOf(consumer())).orderly().start()
        .inbox.awaitExactly(List.of("first"));
  }

  @Test
  void transactionIsCheckedAndCommitted() throws Exception {
    var producer = new TransactionMQProducer(
        Clients.unique("producers"), hookOf(User.with("send:" + topic)));
    var transactor = new Transactor(
        clients.adopt(producer), topic, LocalTransactionState.COMMIT_MESSAGE);

    transactor.send(immune(message(topic, "paid"), 1), LocalTransactionState.UNKNOW);

    clients.subscriber(group, topic, hookOf(consumer())).start()
        .inbox.awaitExactly(List.of("paid"));
  }

  @Test
  void searchByIdIsSignedDifferentlyByEachRelease() throws Exception {
    DefaultMQProducer producer = producer(hookOf(User.with("send:" + topic, "read:" + topic)));
    SendResult sent = producer.send(message(topic, "order"));

    var search = producer.getDefaultMQProducerImpl().getmQClientFactory().getMQAdminImpl();

    assertThat(body(search.queryMessageByUniqKey(topic, sent.getMsgId()))).isEqualTo("order");
  }

  @Test
  void othersAreRefusedAndToldWhy() throws Exception {
    assertThat(refusalOf(null)).contains("needs credentials");
    assertThat(refusalOf(hookOf(new User("admin", "a wrong secret")))).contains("is wrong");
    assertThat(refusalOf(hookOf(consumer()))).contains("send:" + topic);
  }

  private String refusalOf(RPCHook hook) throws Exception {
    DefaultMQProducer producer = producer(hook);
    return assertRefused(NO_PERMISSION, () -> producer.send(message(topic, "forged")));
  }

  private User consumer() throws Exception {
    return User.with("read:" + topic, "group:" + group);
  }

  private DefaultMQProducer producer(RPCHook hook) throws Exception {
    DefaultMQProducer producer = clients.newProducer(hook);
    producer.start();
    return producer;
  }

  private static RPCHook hookOf(User user) {
    return new AclClientRPCHook(new SessionCredentials(user.name(), user.secret()));
  }
}
