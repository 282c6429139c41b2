package settle.harness;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.atomic.AtomicLong;

/** Forwards one loopback port to another, as a container runtime would, and counts the bytes. */
public final class Forwarder implements AutoCloseable {
  private final ServerSocket listener;
  private final int targetPort;
  private final AtomicLong bytesToServer = new AtomicLong();
  private final AtomicLong bytesToClients = new AtomicLong();

  public Forwarder(int port, int targetPort) throws IOException {
    this.listener = new ServerSocket(port, 50, InetAddress.getByName(Server.HOST));
    this.targetPort = targetPort;
    inBackground(this::acceptAll);
  }

  public long bytesToServer() {
    return bytesToServer.get();
  }

  public long bytesToClients() {
    return bytesToClients.get();
  }

  /** Stops accepting. Each connection lasts until one of its ends closes it. */
  @Override
  public void close() throws IOException {
    listener.close();
  }

  private interface SocketWork {
    void run() throws IOException;
  }

  private void acceptAll() throws IOException {
    while (true) {
      Socket client = listener.accept();
      Socket server = new Socket(Server.HOST, targetPort);
      inBackground(() -> copy(client, server, bytesToServer));
      inBackground(() -> copy(server, client, bytesToClients));
    }
  }

  private static void copy(Socket from, Socket to, AtomicLong count) throws IOException {
    try (from; to) {
      byte[] buffer = new byte[8192];
      for (int size; (size = from.getInputStream().read(buffer)) > 0; ) {
        count.addAndGet(size);
        to.getOutputStream().write(buffer, 0, size);
      }
    }
  }

  private static void inBackground(SocketWork work) {
    Thread thread = new Thread(() -> {
      try {
        work.run();
      } catch (IOException closed) {
        // A closed socket is how each of these threads ends.
      }
    });
    thread.setDaemon(true);
    thread.start();
  }
}
