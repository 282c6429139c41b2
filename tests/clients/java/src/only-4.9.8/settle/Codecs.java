package settle;

import java.lang.reflect.Field;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.common.compression.CompressionType;
import org.apache.rocketmq.common.compression.CompressorFactory;

/** The setter for a producer's codec, which is not in the same place in every release. */
final class Codecs {
  private Codecs() {}

  static void choose(DefaultMQProducer producer, CompressionType codec) throws Exception {
    var inner = producer.getDefaultMQProducerImpl();
    inner.setCompressType(codec);
    // That changes only the label. The codec itself comes from a property of the whole JVM.
    Field compressor = inner.getClass().getDeclaredField("compressor");
    compressor.setAccessible(true);
    compressor.set(inner, CompressorFactory.getCompressor(codec));
  }
}
