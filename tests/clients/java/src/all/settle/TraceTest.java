package settle;

import static org.assertj.core.api.Assertions.assertThat;
import static settle.harness.Await.eventually;
import static settle.harness.Clients.unique;
import static settle.harness.Messages.bodies;
import static settle.harness.Messages.message;

import java.util.List;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.rebalance.AllocateMessageQueueAveragely;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.trace.TraceContext;
import org.apache.rocketmq.client.trace.TraceDataEncoder;
import org.apache.rocketmq.client.trace.TraceType;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import settle.harness.ClientTest;

@Order(2)
class TraceTest extends ClientTest {
  private static final String TRACES = "RMQ_SYS_TRACE_TOPIC";

  @Test
  void sendAndConsumptionLeaveTracesUnderTheMessageId() throws Exception {
    clients.createQueue(topic);
    DefaultMQProducer producer =
        clients.adopt(new DefaultMQProducer(unique("producers"), null, true, null));
    producer.start();

    String id = producer.send(message(topic, "order")).getMsgId();
    eventually(() -> assertThat(steps(id)).containsExactly(TraceType.Pub));
    // 4.5.2 can trace only one client of a server at a time.
    producer.shutdown();
    var consumer =
        new DefaultMQPushConsumer(group, null, new AllocateMessageQueueAveragely(), true, null);
    clients.subscriber(consumer, topic).start();

    eventually(() -> assertThat(steps(id))
        .containsExactlyInAnyOrder(TraceType.Pub, TraceType.SubBefore, TraceType.SubAfter));
  }

  private List<TraceType> steps(String id) throws Exception {
    // A trace message may list one id among its keys twice, and RocketMQ then finds it twice.
    return bodies(clients.findByKey(TRACES, id)).stream()
        .distinct()
        .flatMap(text -> TraceDataEncoder.decoderFromTraceDataString(text).stream())
        .map(TraceContext::getTraceType)
        .toList();
  }
}
