package settle.harness;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.apache.rocketmq.remoting.RPCHook;
import org.apache.rocketmq.remoting.protocol.RemotingCommand;

/** A client hook that records each request, and may adjust it before it leaves. */
public final class Wiretap implements RPCHook {
  public static final int PULL_MESSAGE = 11;
  public static final int QUERY_CONSUMER_OFFSET = 14;
  public static final int LOCK_BATCH_MQ = 41;
  public static final int SEND_MESSAGE_V2 = 310;

  private record Request(int code, String address) {}

  private final List<Request> requests = new CopyOnWriteArrayList<>();
  private final Consumer<RemotingCommand> adjust;

  public Wiretap() {
    this(request -> {});
  }

  public Wiretap(Consumer<RemotingCommand> adjust) {
    this.adjust = adjust;
  }

  /** The "host:port" to which each request with this code went. */
  public List<String> addressesOf(int code) {
    return requests.stream().filter(each -> each.code() == code).map(Request::address).toList();
  }

  public void awaitRequests(int code, int count) {
    Await.until(count + " requests had code " + code, () -> addressesOf(code).size() >= count);
  }

  @Override
  public void doBeforeRequest(String address, RemotingCommand request) {
    adjust.accept(request);
    requests.add(new Request(request.getCode(), address));
  }

  @Override
  public void doAfterResponse(String address, RemotingCommand request, RemotingCommand response) {}
}
