package settle.harness;

import java.io.IOException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test clients of the shared server, and a topic and group that do not exist yet. */
public abstract class ClientTest {
  protected final String topic = Clients.unique("topic");
  protected final String group = Clients.unique("group");
  protected Server server;
  protected Clients clients;

  protected Server chooseServer() throws IOException {
    return Server.shared();
  }

  @BeforeEach
  void connect() throws IOException {
    server = chooseServer();
    clients = new Clients(server);
  }

  @AfterEach
  void disconnect() {
    if (clients != null) {
      clients.close();
    }
  }
}
