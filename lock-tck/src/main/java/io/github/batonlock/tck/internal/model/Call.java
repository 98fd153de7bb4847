package io.github.batonlock.tck.internal.model;

/**
 * A request and its answer. If the store ran the request, it did so between {@code sent} and {@code
 * received}, which are moments of {@link Time}.
 */
public record Call(String client, Request request, long sent, long received, Answer answer) {
  public boolean yes() {
    return answer.yes();
  }

  public boolean threw() {
    return answer.failure() != null;
  }

  /**
   * Whether the same client sent the same request and got the same kind of answer, as when polling.
   */
  public boolean repeats(Call other) {
    return client.equals(other.client)
        && request.equals(other.request)
        && yes() == other.yes()
        && threw() == other.threw();
  }

  public String outcome() {
    return answer.describe(request.op());
  }

  @Override
  public String toString() {
    return request + " -> " + outcome();
  }
}
