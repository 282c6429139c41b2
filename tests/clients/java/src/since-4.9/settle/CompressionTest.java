package settle;

import static org.assertj.core.api.Assertions.assertThat;
import static settle.harness.Messages.body;
import static settle.harness.Messages.message;

import org.apache.rocketmq.common.compression.CompressionType;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.message.MessageQueue;
import org.apache.rocketmq.common.sysflag.MessageSysFlag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import settle.harness.ClientTest;

class CompressionTest extends ClientTest {
  @ParameterizedTest
  @EnumSource
  void consumerLearnsWhichCodecTheProducerUsed(CompressionType codec) throws Exception {
    MessageQueue queue = clients.createQueue(topic);
    String text = "all work and no play ".repeat(5000);
    Codecs.choose(clients.producer(), codec);

    clients.send(message(topic, text));

    MessageExt stored = clients.readOnlyMessage(queue);
    assertThat(body(stored)).isEqualTo(text);
    assertThat(MessageSysFlag.getCompressionType(stored.getSysFlag())).isEqualTo(codec);
  }
}
