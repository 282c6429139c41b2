package settle.harness;

import java.io.IOException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** For what is left after kill -9. Each test has its own server, and new clients afterwards. */
public abstract class KillTest {
  protected static final String TOPIC = "orders";
  protected static final String GROUP = "billing";

  protected Server server;
  protected Clients before;
  protected Clients after;

  @BeforeEach
  void startServer() throws IOException {
    server = Server.start();
    before = new Clients(server);
    after = new Clients(server);
  }

  @AfterEach
  void stopServer() {
    before.close();
    after.close();
    server.close();
  }

  /** Kills the server and starts it again. The clients from before end while it is down. */
  protected void crash() throws IOException {
    server.kill();
    before.close();
    server.restart();
  }
}
