package io.github.batonlock.tck.internal.model;

/** A request that has ended. The store ran it, if at all, between the two moments. */
public record Call(String client, Request request, long sent, long received, Answer answer) {
  public boolean yes() {
    return answer.yes();
  }

  public boolean threw() {
    return answer.failure() != null;
  }

  /** Whether this is one more poll like the other. */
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
