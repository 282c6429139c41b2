package payments;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;
import settle.spring.Outbox;

/** Takes payments. It never calls the order service or Settle, so it works while they are down. */
@SpringBootApplication
@RestController
public class PaymentService {
  record Payment(long orderId, long cents) {}

  private final JdbcTemplate jdbc;
  private final Outbox outbox;

  PaymentService(JdbcTemplate jdbc, Outbox outbox) {
    this.jdbc = jdbc;
    this.outbox = outbox;
  }

  @PostMapping("/payments")
  @Transactional
  public void pay(long account, long order, long cents) {
    jdbc.update("INSERT INTO payments (order_id, cents) VALUES (?, ?)", order, cents);
    outbox.publish("paid", new Payment(order, cents));
    String debit = "UPDATE accounts SET cents = cents - ? WHERE id = ? AND cents >= ?";
    if (jdbc.update(debit, cents, account, cents) == 0) {
      // The message rolls back with the payment.
      throw new ResponseStatusException(HttpStatus.PAYMENT_REQUIRED);
    }
  }

  public static void main(String[] arguments) {
    SpringApplication.run(PaymentService.class, arguments);
  }
}
