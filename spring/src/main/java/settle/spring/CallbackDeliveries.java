package settle.spring;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import org.springframework.util.Assert;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.WebRequest;
import org.springframework.web.util.UriUtils;

/** Reads the delivery from the headers of the callback that a controller is answering. */
final class CallbackDeliveries implements Delivery.Source {
  private final WebRequest request;

  /** Takes Spring's proxy for the calling thread's request. */
  CallbackDeliveries(WebRequest request) {
    this.request = request;
  }

  @Override
  public Delivery current() {
    if (RequestContextHolder.getRequestAttributes() == null) {
      return null;
    }
    return new Delivery(
        UriUtils.decode(header("settle-group"), UTF_8),
        UriUtils.decode(header("settle-topic"), UTF_8),
        UriUtils.decode(header("settle-idempotency-key"), ISO_8859_1).getBytes(ISO_8859_1));
  }

  private String header(String name) {
    String value = request.getHeader(name);
    Assert.state(value != null, () -> "this request is no callback: it has no header " + name);
    return value;
  }
}
