import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.client.producer.DefaultMQProducer;

/** What the Java programs share. They are set up by the system properties "bench.*". */
final class Bench {
  private Bench() {}

  /** The whole of a program's work. */
  interface Work {
    void run() throws Exception;
  }

  /** A moment in a run, with the CPU time that the whole process had used by then. */
  record Mark(long nanos, long cpuNanos) {
    static Mark now() {
      long cpuNanos = ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
      return new Mark(System.nanoTime(), cpuNanos);
    }
  }

  /** Exits afterwards, because the clients' threads never end. */
  static void runAndExit(Work work) {
    try {
      work.run();
    } catch (Exception error) {
      error.printStackTrace();
      System.exit(1);
    }
    System.exit(0);
  }

  static String setting(String name) {
    String value = System.getProperty("bench." + name);
    if (value == null) {
      throw new IllegalArgumentException("set -Dbench." + name);
    }
    return value;
  }

  static int count(String name) {
    return Integer.parseInt(setting(name));
  }

  static long millis(String secondsSetting) {
    return Math.round(Double.parseDouble(setting(secondsSetting)) * 1000);
  }

  /** With the default settings, and not yet started. */
  static DefaultMQProducer stockProducer() {
    DefaultMQProducer producer = new DefaultMQProducer("settle-bench-java");
    producer.setNamesrvAddr(setting("nameServer"));
    producer.setClientIP("127.0.0.1");
    return producer;
  }

  static DefaultMQProducer startProducer() throws MQClientException {
    DefaultMQProducer producer = stockProducer();
    // A retry would hide a refusal.
    producer.setRetryTimesWhenSendFailed(0);
    producer.setRetryTimesWhenSendAsyncFailed(0);
    producer.start();
    return producer;
  }

  /** Prints one sample as a line of JSON. */
  static void report(long messages, long errors, Mark began, Mark ended) {
    System.out.printf(
        "{\"messages\":%s,\"messages_per_second\":%s,\"cpu_microseconds\":%s,\"errors\":%s}%n",
        messages, messages * 1e9 / (ended.nanos - began.nanos),
        (ended.cpuNanos - began.cpuNanos) / 1e3 / messages, errors);
  }
}
