package orders;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.standardwebhooks.Webhook;
import com.standardwebhooks.exceptions.WebhookVerificationException;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;
import settle.spring.Inbox;

/** Credits orders. Settle posts each payment here until it gets a 2xx. */
@SpringBootApplication
@RestController
public class OrderService {
  record Payment(long orderId, long cents) {}

  private final JdbcTemplate jdbc;
  private final Inbox inbox;
  private final ObjectMapper json;
  private final Webhook signatures;

  OrderService(JdbcTemplate jdbc, Inbox inbox, ObjectMapper json,
      @Value("${callback.secret}") String secret) {
    this.jdbc = jdbc;
    this.inbox = inbox;
    this.json = json;
    this.signatures = new Webhook(secret);
  }

  @PostMapping("/paid")
  @Transactional
  public void paid(@RequestHeader HttpHeaders headers, @RequestBody String body)
      throws WebhookVerificationException, JsonProcessingException {
    signatures.verify(body, headers);
    Payment payment = json.readValue(body, Payment.class);
    inbox.once(() -> {
      String credit = "UPDATE orders SET paid_cents = paid_cents + ? WHERE id = ?";
      if (jdbc.update(credit, payment.cents(), payment.orderId()) == 0) {
        throw new ResponseStatusException(HttpStatus.NOT_FOUND);
      }
    });
  }

  @ExceptionHandler(WebhookVerificationException.class)
  @ResponseStatus(HttpStatus.UNAUTHORIZED)
  public void refuseForgery() {}

  public static void main(String[] arguments) {
    SpringApplication.run(OrderService.class, arguments);
  }
}
