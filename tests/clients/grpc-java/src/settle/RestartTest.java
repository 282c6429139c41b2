package settle;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.apache.rocketmq.client.apis.producer.Producer;
import org.junit.jupiter.api.Test;
import settle.harness.Await;
import settle.harness.Server;
import settle.harness.SettleOnly;

class RestartTest extends GrpcTest {
  @Override
  protected Server chooseServer() throws IOException {
    return Server.start();
  }

  @Test
  @SettleOnly("RocketMQ creates nothing for these clients")
  void clientsCarryOnAfterAKillAndAnOpenTransactionIsChecked() throws Exception {
    Producer producer = producer();
    List<String> seen = listen(body -> false);
    producer.send(message("undecided").build(), producer.beginTransaction());

    server.kill();
    server.restart();

    Await.eventually(() -> producer.send(message("after").build()));
    Await.eventually(() -> assertThat(seen).contains("undecided", "after"));
  }
}
