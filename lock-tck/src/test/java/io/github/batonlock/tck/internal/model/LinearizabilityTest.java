package io.github.batonlock.tck.internal.model;

import static io.github.batonlock.tck.internal.model.Request.NO_LIMIT;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.spi.Attempt;
import java.util.List;
import org.junit.jupiter.api.Test;

class LinearizabilityTest {
  @Test
  void overlappingCallsMayRunInEitherOrder() {
    assertThat(holds(granted("a", 0, 1, 1), granted("b", 2, 5, 2), released("a", 3, 4))).isTrue();
  }

  @Test
  void aCallCannotRunBeforeOneThatHadEnded() {
    assertThat(holds(granted("a", 0, 1, 1), granted("b", 2, 3, 2), released("a", 4, 5))).isFalse();
  }

  @Test
  void tokensMustRiseInTheOrderThatTheAnswersForce() {
    assertThat(holds(granted("a", 0, 9, 2), granted("b", 0, 9, 1), released("a", 0, 9))).isFalse();
  }

  @Test
  void aLeaseMayEndAsEarlyAsItsRequestWasSent() {
    assertThat(holds(granted("a", 0, 900, 1), granted("b", 950, 1000, 2))).isTrue();
    assertThat(holds(granted("a", 0, 900, 1), granted("b", 950, 980, 2))).isFalse();
  }

  @Test
  void aLeaseMayEndAsLateAsItsAnswerCame() {
    assertThat(holds(granted("a", 0, 900, 1), released("a", 1900, 5000))).isTrue();
    assertThat(holds(granted("a", 0, 900, 1), released("a", 1920, 1921))).isFalse();
  }

  @Test
  void readersOverlapEachOtherButNoWriter() {
    assertThat(holds(shared("a", NO_LIMIT, 0, 1), shared("b", NO_LIMIT, 2, 2))).isTrue();
    assertThat(holds(shared("a", NO_LIMIT, 0, 1), granted("b", 0, 9, 2))).isFalse();
  }

  @Test
  void aHolderWhosePermitWentToAnotherIsOneNoLonger() {
    Call a = shared("a", 2, 0, 1);
    Call b = shared("b", 2, 500, 2);
    // At 995 ms the first lease may or may not be over.
    assertThat(holds(a, b, released("a", 997, 998))).isTrue();
    assertThat(holds(a, b, shared("c", 2, 995, 3))).isTrue();
    assertThat(holds(a, b, shared("c", 2, 995, 3), released("a", 997, 998))).isFalse();
  }

  @Test
  void aRepeatMayKeepItsTokenButAnOwnerThatLapsedMayNot() {
    Call a = shared("a", NO_LIMIT, 0, 1);
    Call b = shared("b", NO_LIMIT, 2, 2);
    assertThat(holds(a, b, shared("a", NO_LIMIT, 500, 1))).isTrue();
    assertThat(holds(a, b, shared("a", NO_LIMIT, 1500, 1))).isFalse();
  }

  @Test
  void shrinkingKeepsOnlyWhatMakesTheHistoryBad() {
    Call first = granted("a", 0, 5, 1);
    Call second = granted("b", 1, 6, 2);
    Call refused = call(Request.acquire("job", "c", 1000), 2, 7, Attempt.busy());
    assertThat(Linearizability.shrink(List.of(first, refused, second, released("b", 8, 9)), 0))
        .containsExactly(first, second);
  }

  @Test
  void theBestOrderOfABadHistoryEndsWithTheCallThatDoesNotFit() {
    Call first = granted("a", 0, 5, 1);
    Call second = granted("b", 1, 6, 2);
    assertThat(
            Linearizability.bestOrder(
                List.of(released("a", 8, 9), second, first), LockModel.free(0)))
        .containsExactly(first, second);
  }

  private static boolean holds(Call... history) {
    return Linearizability.holds(List.of(history), 0);
  }

  private static Call granted(String owner, long sent, long received, long token) {
    return call(Request.acquire("job", owner, 1000), sent, received, Attempt.granted(token));
  }

  private static Call shared(String owner, int limit, long sent, long token) {
    Request request = Request.acquire("job", owner, 1000).withLimit(limit);
    return call(request, sent, sent + 1, Attempt.granted(token));
  }

  private static Call released(String owner, long sent, long received) {
    return new Call(
        "client",
        Request.release("job", owner),
        Time.nanos(sent),
        Time.nanos(received),
        Answer.of(true));
  }

  private static Call call(Request request, long sent, long received, Attempt attempt) {
    return new Call("client", request, Time.nanos(sent), Time.nanos(received), Answer.of(attempt));
  }
}
