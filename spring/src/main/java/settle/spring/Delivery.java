package settle.spring;

/** What makes two deliveries the same: an inbox row. The key is compared as bytes. */
record Delivery(String group, String topic, byte[] key) {
  /** Knows which delivery a thread is handling. */
  interface Source {
    /** Null if the calling thread is handling none of this source's. */
    Delivery current();
  }
}
