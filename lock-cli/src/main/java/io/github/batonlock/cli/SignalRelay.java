package io.github.batonlock.cli;

import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Catches the signals that would end the JVM, and passes them on once there is a command. */
final class SignalRelay {
  /** POSIX fixes these numbers. */
  private enum Signal {
    HUP(1),
    INT(2),
    TERM(15);

    final int number;

    Signal(int number) {
      this.number = number;
    }
  }

  private final CompletableFuture<Integer> first = new CompletableFuture<>();
  private final ReentrantLock mutex = new ReentrantLock();
  private @Nullable Process command;

  private SignalRelay() {}

  static SignalRelay install() {
    SignalRelay relay = new SignalRelay();
    for (Signal signal : Signal.values()) {
      handle(signal, () -> relay.receive(signal));
    }
    return relay;
  }

  /** Completes with the number of the first signal. */
  CompletableFuture<Integer> first() {
    return first;
  }

  /** Any signal either prevents the start or reaches the command. */
  Optional<ProcessTree> startUnlessSignalled(Supplier<ProcessTree> start) {
    mutex.lock();
    try {
      if (first.isDone()) {
        return Optional.empty();
      }
      ProcessTree tree = start.get();
      command = tree.root();
      return Optional.of(tree);
    } finally {
      mutex.unlock();
    }
  }

  private void receive(Signal signal) {
    mutex.lock();
    try {
      first.complete(signal.number);
      if (command != null && command.isAlive()) {
        send(signal, command);
      }
    } finally {
      mutex.unlock();
    }
  }

  /** Java can send only SIGTERM and SIGKILL. Every shell has kill, which a small image may lack. */
  private static void send(Signal signal, Process process) {
    if (signal == Signal.TERM) {
      process.toHandle().destroy();
      return;
    }
    try {
      new ProcessBuilder("/bin/sh", "-c", "kill -s " + signal + " " + process.pid()).start();
    } catch (IOException e) {
      Terminal.say("Warning: Could not pass on SIG" + signal + ", so the command gets SIGTERM.");
      process.toHandle().destroy();
    }
  }

  /**
   * A shutdown hook cannot tell which signal came. {@code sun.misc.Signal} can, and is called by
   * reflection because the compiler's warning about it cannot be turned off.
   */
  private static void handle(Signal signal, Runnable action) {
    try {
      Class<?> signalType = Class.forName("sun.misc.Signal");
      Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
      InvocationHandler calls =
          (proxy, method, arguments) -> {
            action.run();
            return null;
          };
      signalType
          .getMethod("handle", signalType, handlerType)
          .invoke(
              null,
              signalType.getConstructor(String.class).newInstance(signal.name()),
              Proxy.newProxyInstance(
                  SignalRelay.class.getClassLoader(), new Class<?>[] {handlerType}, calls));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(
          "Cannot catch SIG" + signal + ". Java needs the module jdk.unsupported, and no -Xrs.", e);
    }
  }
}
