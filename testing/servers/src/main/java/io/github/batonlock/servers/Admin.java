package io.github.batonlock.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import javax.net.SocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * One RESP2 connection, logged in as a user who may do everything. Not thread-safe.
 *
 * <p>A reply is a {@code String}, a {@code Long}, a {@code List} of replies, or null.
 */
public final class Admin implements AutoCloseable {
  /** The ACL user that every server here has, so that tests may restrict the default user. */
  public static final String USER = "test-admin";

  static final String PASSWORD = "test-admin-password";
  private static final int TIMEOUT_MILLIS = 20_000;

  private final Socket socket;
  private final InputStream in;

  /** Redis answered with an error. */
  public static final class ErrorReply extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private ErrorReply(String message) {
      super(message);
    }
  }

  private Admin(Socket socket) throws IOException {
    this.socket = socket;
    this.in = new BufferedInputStream(socket.getInputStream());
  }

  static Admin connect(SocketFactory sockets, int port) {
    try {
      Socket socket = sockets.createSocket();
      try {
        socket.setSoTimeout(TIMEOUT_MILLIS);
        socket.setTcpNoDelay(true);
        socket.connect(Ports.address(port), TIMEOUT_MILLIS);
        Admin admin = new Admin(socket);
        admin.call("AUTH", USER, PASSWORD);
        return admin;
      } catch (IOException | RuntimeException e) {
        socket.close();
        throw e;
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Sends a command, each word as its {@code toString()}, and returns the reply. */
  public @Nullable Object call(Object... command) {
    send(command);
    return receive();
  }

  /** Sends a command without waiting for its reply. */
  public void send(Object... command) {
    StringBuilder request = new StringBuilder("*" + command.length + "\r\n");
    for (Object word : command) {
      String text = word.toString();
      request.append('$').append(text.getBytes(UTF_8).length).append("\r\n");
      request.append(text).append("\r\n");
    }
    try {
      socket.getOutputStream().write(request.toString().getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Reads the next reply, or the next message after {@code SUBSCRIBE} or {@code MONITOR}. */
  public @Nullable Object receive() {
    try {
      String line = readLine();
      String rest = line.substring(1);
      return switch (line.charAt(0)) {
        case '+' -> rest;
        case '-' -> throw new ErrorReply(rest);
        case ':' -> Long.valueOf(rest);
        case '$' -> readString(Integer.parseInt(rest));
        case '*' -> readList(Integer.parseInt(rest));
        default -> throw new IOException("Not RESP2: " + line);
      };
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private @Nullable String readString(int length) throws IOException {
    if (length < 0) {
      return null;
    }
    String text = new String(in.readNBytes(length), UTF_8);
    readLine();
    return text;
  }

  private @Nullable List<@Nullable Object> readList(int length) {
    if (length < 0) {
      return null;
    }
    List<@Nullable Object> items = new ArrayList<>();
    for (int i = 0; i < length; i++) {
      items.add(receive());
    }
    return items;
  }

  private String readLine() throws IOException {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    for (int next = in.read(); next != '\r'; next = in.read()) {
      if (next < 0) {
        throw new EOFException("Redis closed the connection.");
      }
      line.write(next);
    }
    in.skipNBytes(1);
    return line.toString(UTF_8);
  }

  @Override
  public void close() {
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
