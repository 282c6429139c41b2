package settle.harness;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.rocketmq.client.producer.SendCallback;
import org.apache.rocketmq.client.producer.SendResult;

/** The callback of one asynchronous send, as something to wait for. */
public final class Outcome implements SendCallback {
  private final CompletableFuture<SendResult> result = new CompletableFuture<>();

  public SendResult await() throws Exception {
    return result.get(Await.PATIENCE.toSeconds(), TimeUnit.SECONDS);
  }

  @Override
  public void onSuccess(SendResult sent) {
    result.complete(sent);
  }

  @Override
  public void onException(Throwable failure) {
    result.completeExceptionally(failure);
  }
}
