package settle.spring;

/** Settle refused a call, or did not answer it in time. */
public class SettleException extends RuntimeException {
  private static final long serialVersionUID = 1;

  SettleException(String message, Throwable cause) {
    super(message, cause);
  }
}
