package settle.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import org.apache.rocketmq.client.exception.MQBrokerException;
import org.apache.rocketmq.client.exception.MQClientException;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** The result codes with which a server refuses a request. */
public final class Refusals {
  public static final int ILLEGAL_MESSAGE = 13;
  public static final int NO_PERMISSION = 16;
  public static final int BAD_FILTER = 23;
  public static final int BAD_PARAMETER = 29;
  public static final int ILLEGAL_OPERATION = 604;

  private Refusals() {}

  /** Requires that the server refuses the call with this code, and returns its reason. */
  public static String assertRefused(int code, ThrowingCallable call) {
    Throwable failure = catchThrowable(call);
    assertThat(failure).as("the refusal").isNotNull();
    while (failure.getCause() != null) {
      failure = failure.getCause();
    }
    assertThat(failure)
        .isInstanceOfAny(MQBrokerException.class, MQClientException.class)
        .hasFieldOrPropertyWithValue("responseCode", code);
    return failure.getMessage();
  }
}
