package settle;

import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.common.compression.CompressionType;

/** The setter for a producer's codec, which is not in the same place in every release. */
final class Codecs {
  private Codecs() {}

  static void choose(DefaultMQProducer producer, CompressionType codec) {
    producer.setCompressType(codec);
  }
}
