package settle.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static settle.spring.Programs.await;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What is published, as the server relays it. */
class OutboxTest {
  private record Payment(long orderId, LocalDate day) {}

  @ParameterizedTest
  @MethodSource(Application.EACH)
  void sendsWhatCommitsAndNothingElse(Application app) {
    app.transaction().executeWithoutResult(status -> {
      app.outbox.publish("decided", "rolled back");
      status.setRollbackOnly();
    });
    app.commit(() -> app.outbox.publish("decided", "committed"));
    assertThat(receive(app, "decided", 1)).extracting(message -> message.path("body").asText())
        .containsExactly("committed");
  }

  @ParameterizedTest
  @MethodSource(Application.EACH)
  void keepsEveryByteOfABody(Application app) {
    byte[] binary = {0, -1, '\\', 'x', -128};
    List<String> texts = List.of("plain", "\\x41", "a\\b'); --", "订单😀", "nul\0");
    app.commit(() -> {
      texts.forEach(text -> app.outbox.publish("bodies", text));
      app.outbox.publish("bodies", binary);
      app.outbox.publish("bodies", new Payment(7, LocalDate.of(2020, 1, 2)));
    });

    List<byte[]> expected = new ArrayList<>(List.of(binary));
    texts.forEach(text -> expected.add(text.getBytes(UTF_8)));
    expected.add("{\"orderId\":7,\"day\":\"2020-01-02\"}".getBytes(UTF_8));
    assertThat(receive(app, "bodies", expected.size())).map(OutboxTest::body)
        .containsExactlyInAnyOrderElementsOf(expected);
  }

  @ParameterizedTest
  @MethodSource(Application.EACH)
  void carriesEveryOption(Application app) {
    Instant due = Instant.now().plusSeconds(1).truncatedTo(ChronoUnit.MILLIS);
    app.commit(() -> app.outbox.publish(new OutboxMessage("options", "body")
        .tag("card").keys("order-7", "user-1").orderingKey("account-1").idempotencyKey("payment-7")
        .property("region", "\"东\"").deliverAt(due)));

    JsonNode message = receive(app, "options", 1).get(0);
    assertThat(message.path("tag").asText()).isEqualTo("card");
    assertThat(message.path("keys")).map(JsonNode::asText).containsExactly("order-7", "user-1");
    assertThat(message.path("ordering_key").asText()).isEqualTo("account-1");
    assertThat(message.path("idempotency_key").asText()).isEqualTo("payment-7");
    assertThat(message.path("properties").path("region").asText()).isEqualTo("\"东\"");
    assertThat(Instant.parse(message.path("stored_at").asText())).isAfterOrEqualTo(due);
  }

  @ParameterizedTest
  @MethodSource(Application.EACH)
  void namesTheFieldThatIsWrong(Application app) {
    OutboxMessage message = new OutboxMessage("wrong", new byte[(4 << 20) + 1]);
    assertThatThrownBy(() -> app.commit(() -> app.outbox.publish(message)))
        .hasMessageStartingWith("field 'body'");
    assertThatThrownBy(() -> app.outbox.publish("a.b", "")).hasMessageStartingWith("field 'topic'");
    assertThatThrownBy(() -> message.keys("a b")).hasMessageStartingWith("field 'keys'");
    assertThatThrownBy(() -> message.property("a", ""))
        .hasMessageStartingWith("field 'properties'");
    assertThatThrownBy(() -> message.deliverAt(Instant.MAX))
        .hasMessageStartingWith("field 'deliverAt'");
  }

  /** Waits until the relay has emptied the table, and then for at least {@code count} messages. */
  private static List<JsonNode> receive(Application app, String topic, int count) {
    await().until(() -> app.jdbc.queryForList("SELECT id FROM settle_outbox").isEmpty());
    String path = "/v1/topics/" + topic + "/groups/reader/receive";
    List<JsonNode> messages = new ArrayList<>();
    await().until(() -> {
      app.server.post(path, Map.of("max", 32, "lease_ms", 600_000))
          .required("messages").forEach(messages::add);
      return messages.size() >= count;
    });
    return messages;
  }

  private static byte[] body(JsonNode message) throws IOException {
    return message.has("body")
        ? message.get("body").asText().getBytes(UTF_8)
        : message.required("body_base64").binaryValue();
  }
}
