package io.github.batonlock.redis.tests;

import static io.github.batonlock.testing.Eventually.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.Locks;
import io.github.batonlock.servers.RedisServer;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Callable;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;

/**
 * The wall clock jumps. A test may not set the machine's clock, so Baton and the client are loaded
 * with their calls of {@code System.currentTimeMillis} and {@code Instant.now} sent to another.
 */
class WallClockTest extends RedisFixture {
  @OnBothClients
  void aJumpEitherWayChangesNothing(ClientKind client) throws Exception {
    RedisServer redis = redis();
    ClassLoader loader = closing(new ClockSwappingLoader(ClassLoadersTest.classPath()));
    var scenario =
        (Callable<?>)
            loader
                .loadClass(Scenario.class.getName())
                .getConstructor(String.class, String.class)
                .newInstance(client.provider(), redis.url());

    inBackground(
            () -> {
              Thread.currentThread().setContextClassLoader(loader);
              return scenario.call();
            })
        .get();

    assertThat(ownerOf(redis, "job")).isNull();
  }

  /** Runs in the swapping loader. */
  public record Scenario(String provider, String url) implements Callable<Void> {
    @Override
    public Void call() throws Exception {
      try (Locks locks = Locks.builder().provider(provider).url(url).lease(SHORT_LEASE).build()) {
        DistributedLock lock = locks.lock("job");
        long token = 0;
        for (Duration jump : new Duration[] {Duration.ofDays(400), Duration.ofDays(-800)}) {
          try (Lease lease = lock.acquire(PATIENCE)) {
            assertThat(lease.fencingToken()).isGreaterThan(token);
            token = lease.fencingToken();
            Instant askedAt = lock.holder().orElseThrow().askedAt().orElseThrow();
            assertThat(Duration.between(askedAt, JumpingClock.now()).abs())
                .as("Baton reads the jumping clock")
                .isLessThan(Duration.ofDays(1));

            JumpingClock.jump(jump);

            long start = System.nanoTime();
            assertThat(lock.tryAcquire(SHORT_LEASE)).isEmpty();
            assertThat(since(start)).isBetween(SHORT_LEASE, SHORT_LEASE.plus(SCHEDULING));
            lease.ensureValid();
          }
        }
      }
      return null;
    }
  }

  /** Stands in for the JDK's methods of the same names. */
  public static final class JumpingClock {
    private static volatile Duration offset = Duration.ZERO;

    private JumpingClock() {}

    static synchronized void jump(Duration by) {
      offset = offset.plus(by);
    }

    public static Instant now() {
      return Instant.now().plus(offset);
    }

    public static long currentTimeMillis() {
      return now().toEpochMilli();
    }
  }

  private static final class ClockSwappingLoader extends URLClassLoader {
    private static final String CLOCK = JumpingClock.class.getName().replace('.', '/');

    ClockSwappingLoader(URL[] classPath) {
      super(classPath, ClassLoader.getPlatformClassLoader());
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
      String path = name.replace('.', '/');
      try (InputStream original = getResourceAsStream(path + ".class")) {
        if (original == null || path.equals(CLOCK)) {
          return super.findClass(name);
        }
        ClassWriter writer = new ClassWriter(0);
        new ClassReader(original).accept(swapping(writer), 0);
        byte[] swapped = writer.toByteArray();
        return defineClass(name, swapped, 0, swapped.length);
      } catch (IOException e) {
        throw new ClassNotFoundException(name, e);
      }
    }

    private static ClassVisitor swapping(ClassVisitor next) {
      return new ClassVisitor(Opcodes.ASM9, next) {
        @Override
        public MethodVisitor visitMethod(
            int access, String method, String type, String signature, String[] exceptions) {
          return new MethodVisitor(
              api, super.visitMethod(access, method, type, signature, exceptions)) {
            @Override
            public void visitMethodInsn(
                int opcode, String owner, String name, String descriptor, boolean isInterface) {
              String call = owner + "." + name + descriptor;
              boolean readsClock =
                  call.startsWith("java/lang/System.currentTimeMillis()")
                      || call.startsWith("java/time/Instant.now()");
              super.visitMethodInsn(
                  opcode, readsClock ? CLOCK : owner, name, descriptor, isInterface);
            }
          };
        }
      };
    }
  }
}
