package orders;

import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;
import javax.servlet.FilterChain;
import javax.servlet.ServletException;
import javax.servlet.http.HttpFilter;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.springframework.stereotype.Component;

/** Not for copying: it fails one first attempt in five, half of them after they have committed. */
@Component
class Flakiness extends HttpFilter {
  private final AtomicInteger firstAttempts = new AtomicInteger();

  @Override
  protected void doFilter(HttpServletRequest request, HttpServletResponse response,
      FilterChain service) throws IOException, ServletException {
    boolean isFirst = "1".equals(request.getHeader("settle-attempt"));
    int turn = isFirst ? firstAttempts.incrementAndGet() % 10 : 0;
    if (turn != 1) {
      service.doFilter(request, response);
    }
    if (turn == 1 || turn == 6) {
      response.setStatus(HttpServletResponse.SC_INTERNAL_SERVER_ERROR);
    }
  }
}
