package io.github.batonlock.tck;

/** A request that has ended. The store ran it, if at all, between the two moments. */
record Call(String client, Request request, long sent, long received, Answer answer) {
  boolean yes() {
    return answer.yes();
  }

  boolean threw() {
    return answer.failure() != null;
  }

  /** Whether this is one more poll like the other. */
  boolean repeats(Call other) {
    return client.equals(other.client)
        && request.equals(other.request)
        && yes() == other.yes()
        && threw() == other.threw();
  }

  String outcome() {
    return answer.describe(request.op());
  }

  @Override
  public String toString() {
    return request + " -> " + outcome();
  }
}
