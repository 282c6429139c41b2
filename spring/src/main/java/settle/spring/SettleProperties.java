package settle.spring;

import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.Assert;

/**
 * The settings under {@code settle}. Only locks talk to the server, so only they need any.
 *
 * @param server the HTTP API, as a URL or HOST:PORT
 * @param timeout how long a call is repeated while the server does not answer
 */
@ConfigurationProperties("settle")
public record SettleProperties(
    @DefaultValue("http://127.0.0.1:9800") String server,
    @DefaultValue("10s") Duration timeout,
    @DefaultValue Lock lock) {

  public SettleProperties {
    requireOneSecond("settle.timeout", timeout);
  }

  /**
   * The terms of a lock.
   *
   * @param ttl how long it outlasts its last renewal
   * @param maxHold how long it can be held at all, which is what frees a forgotten one
   */
  public record Lock(@DefaultValue("30s") Duration ttl, @DefaultValue("1h") Duration maxHold) {
    public Lock {
      requireOneSecond("settle.lock.ttl", ttl);
      Assert.isTrue(maxHold.compareTo(ttl) >= 0,
          "settle.lock.max-hold must be at least settle.lock.ttl");
    }
  }

  // Spring reads a bare number as milliseconds, which is seldom what was meant.
  private static void requireOneSecond(String name, Duration value) {
    Assert.isTrue(value.toSeconds() >= 1,
        name + " must be at least 1s, not " + value.toMillis() + "ms");
  }
}
