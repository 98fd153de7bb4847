package io.github.batonlock.tck;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;

/** {@link Verify} without its exit, so that many runs can share one warm JVM at the same time. */
public record VerifyInProcess(int status, String report) {
  public static VerifyInProcess run(String... arguments) throws InterruptedException {
    ByteArrayOutputStream report = new ByteArrayOutputStream();
    PrintStream out = new PrintStream(report, true, UTF_8);
    return new VerifyInProcess(Verify.run(List.of(arguments), out, out), report.toString(UTF_8));
  }
}
