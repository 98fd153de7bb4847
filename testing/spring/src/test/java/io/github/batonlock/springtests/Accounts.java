package io.github.batonlock.springtests;

import io.github.batonlock.kotlintests.Start;
import io.github.batonlock.kotlintests.SuspendingAccounts;
import io.github.batonlock.spring.Locked;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * The same locked methods for each kind of result. Each gets its work in its body, and ends when
 * that does.
 */
abstract class Accounts<R> {
  enum Kind {
    BLOCKING,
    FUTURE,
    MONO,
    FLUX,
    SUSPEND;

    /** Each subscription calls the method. */
    Mono<?> call(ApplicationContext app, Use use, Object ids, Supplier<Mono<?>> work) {
      return switch (this) {
        case BLOCKING -> Mono.fromCallable(() -> use.on(app.getBean(Blocking.class), ids, work));
        case FUTURE -> Mono.fromFuture(() -> use.on(app.getBean(Futures.class), ids, work));
        case MONO -> Mono.defer(() -> use.on(app.getBean(Monos.class), ids, work));
        case FLUX -> Flux.defer(() -> use.on(app.getBean(Fluxes.class), ids, work)).singleOrEmpty();
        case SUSPEND -> use.on(app.getBean(SuspendingAccounts.class), ids, work);
      };
    }
  }

  enum Use {
    ONE,
    EACH,
    PATIENT,
    READ,
    PERMIT;

    private <R> R on(Accounts<R> accounts, Object ids, Supplier<Mono<?>> work) {
      return switch (this) {
        case ONE -> accounts.one(ids, work);
        case EACH -> accounts.each(ids, work);
        case PATIENT -> accounts.patient(ids, work);
        case READ -> accounts.read(ids, work);
        case PERMIT -> accounts.permit(ids, work);
      };
    }

    private Mono<?> on(SuspendingAccounts accounts, Object ids, Supplier<Mono<?>> work) {
      return Start.<Object>of(
          rest ->
              switch (this) {
                case ONE -> accounts.one(ids, work, rest);
                case EACH -> accounts.each(ids, work, rest);
                case PATIENT -> accounts.patient(ids, work, rest);
                case READ -> accounts.read(ids, work, rest);
                case PERMIT -> accounts.permit(ids, work, rest);
              });
    }
  }

  /** An application with every kind, on a fake fleet. */
  static ConfigurableApplicationContext start(Object... more) {
    List<Object> parts = new ArrayList<>(List.of(more));
    parts.addAll(List.of(Blocking.class, Futures.class, Monos.class, Fluxes.class));
    parts.addAll(List.of(SuspendingAccounts.class, ManualTest.FakeLocks.class, "permits=2"));
    return Apps.bare(parts.toArray());
  }

  @Locked(name = "account", key = "#id")
  R one(Object id, Supplier<Mono<?>> work) {
    return run(work.get());
  }

  @Locked(name = "account", eachKey = "#ids")
  R each(Object ids, Supplier<Mono<?>> work) {
    return run(work.get());
  }

  @Locked(name = "account", eachKey = "#ids", waitFor = "1h")
  R patient(Object ids, Supplier<Mono<?>> work) {
    return run(work.get());
  }

  @Locked(name = "account", eachKey = "#ids", shared = true)
  R read(Object ids, Supplier<Mono<?>> work) {
    return run(work.get());
  }

  @Locked(name = "account", eachKey = "#ids", sharedBy = " ${permits} ")
  R permit(Object ids, Supplier<Mono<?>> work) {
    return run(work.get());
  }

  abstract R run(Mono<?> work);

  static class Blocking extends Accounts<Object> {
    @Override
    Object run(Mono<?> work) {
      return work.block();
    }
  }

  static class Futures extends Accounts<CompletableFuture<?>> {
    @Override
    CompletableFuture<?> run(Mono<?> work) {
      return work.toFuture();
    }
  }

  static class Monos extends Accounts<Mono<?>> {
    @Override
    Mono<?> run(Mono<?> work) {
      return work;
    }
  }

  static class Fluxes extends Accounts<Flux<Object>> {
    @Override
    Flux<Object> run(Mono<?> work) {
      return Flux.from(work);
    }
  }
}
