package settle.spring;

import org.springframework.util.Assert;

/** The server's limits. A row past them would be parked long after its writer had gone. */
final class Fields {
  static final int MAX_KEY_BYTES = 255;
  static final int MAX_BODY_BYTES = 4 << 20;

  private Fields() {}

  static void requireSize(String field, byte[] value, int most) {
    Assert.isTrue(value.length > 0 && value.length <= most,
        () -> "field '" + field + "' must be 1 to " + most + " bytes, not " + value.length);
  }
}
