package io.github.batonlock.chaos;

import io.github.batonlock.servers.Ports;
import io.github.batonlock.tck.internal.network.Acceptor;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;

/**
 * The resource that the locks guard: a counter for each name, outside the store and the faults. A
 * read raises the fence too. Otherwise an old holder could write between a new one's read and
 * write.
 */
final class Counters implements AutoCloseable {
  private static final long READ = -1;
  private static final long VISIT = -2;

  private final Journal journal;
  private final Map<Name, Long> values = new EnumMap<>(Name.class);
  private final Map<Name, Long> fences = new EnumMap<>(Name.class);
  private final Map<String, Integer> sections = new HashMap<>();
  private final Acceptor acceptor;

  /** One thread's connection to the counters. */
  static final class Connection implements AutoCloseable {
    private final Socket socket;
    private final DataInputStream in;
    private final DataOutputStream out;

    static Connection open(int port) throws IOException {
      Socket socket = new Socket(Ports.LOOPBACK, port);
      socket.setTcpNoDelay(true);
      return new Connection(socket);
    }

    private Connection(Socket socket) throws IOException {
      this.socket = socket;
      this.in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
      this.out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
    }

    long read(String process, Name name, long token) throws IOException {
      send(process, name, token, READ);
      return in.readLong();
    }

    void write(String process, Name name, long token, long value) throws IOException {
      send(process, name, token, value);
      in.readLong();
    }

    /** Ends a shared section, which neither writes nor raises the fence. */
    void visit(String process, Name name) throws IOException {
      write(process, name, 0, VISIT);
    }

    private void send(String process, Name name, long token, long value) throws IOException {
      out.writeUTF(process);
      out.writeUTF(name.name());
      out.writeLong(token);
      out.writeLong(value);
      out.flush();
    }

    @Override
    public void close() throws IOException {
      socket.close();
    }
  }

  Counters(Journal journal) throws IOException {
    this.journal = journal;
    this.acceptor = new Acceptor(Ports.LOOPBACK, Ports.reserve());
    acceptor.start(this::serve);
  }

  int port() {
    return acceptor.port();
  }

  /** How many accepted writes and visits a name or a process has had since the last reset. */
  synchronized int sections(Object nameOrProcess) {
    return sections.getOrDefault(nameOrProcess.toString(), 0);
  }

  synchronized void resetSections() {
    sections.clear();
  }

  @Override
  public void close() throws IOException {
    acceptor.close();
  }

  private void serve(Socket socket) throws IOException {
    Connection worker = new Connection(socket);
    DataInputStream in = worker.in;
    while (true) {
      worker.out.writeLong(
          apply(in.readUTF(), Name.valueOf(in.readUTF()), in.readLong(), in.readLong()));
      worker.out.flush();
    }
  }

  private synchronized long apply(String process, Name name, long token, long value) {
    boolean current = fences.merge(name, token, Math::max) == token;
    if (value == VISIT) {
      countSection(process, name);
    } else if (value != READ) {
      journal.record("write", name, token, value, current ? "accepted" : "refused");
      if (current) {
        values.put(name, value);
        countSection(process, name);
      }
    }
    return values.getOrDefault(name, 0L);
  }

  private void countSection(String process, Name name) {
    sections.merge(name.toString(), 1, Integer::sum);
    sections.merge(process, 1, Integer::sum);
  }
}
