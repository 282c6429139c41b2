package settle.spring;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Passes every request to a server, and loses the first reply for each path. */
final class LossyProxy implements AutoCloseable {
  final Set<String> lostReplies = ConcurrentHashMap.newKeySet();

  private final HttpServer listener = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
  private final Server server;

  LossyProxy(Server server) throws IOException {
    this.server = server;
    listener.createContext("/", this::forward);
    listener.start();
  }

  String url() {
    return "http://127.0.0.1:" + listener.getAddress().getPort();
  }

  @Override
  public void close() {
    listener.stop(0);
  }

  private void forward(HttpExchange exchange) throws IOException {
    try (exchange) {
      String path = exchange.getRequestURI().getRawPath();
      HttpRequest request = HttpRequest.newBuilder(URI.create(server.url() + path))
          .POST(HttpRequest.BodyPublishers.ofByteArray(exchange.getRequestBody().readAllBytes()))
          .build();
      var reply = Server.HTTP.sendAsync(request, HttpResponse.BodyHandlers.ofByteArray()).join();
      if (!lostReplies.add(path)) {
        exchange.sendResponseHeaders(reply.statusCode(), reply.body().length);
        exchange.getResponseBody().write(reply.body());
      }
    }
  }
}
