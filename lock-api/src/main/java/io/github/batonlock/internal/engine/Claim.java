package io.github.batonlock.internal.engine;

/** One acquisition, from its first request to its release. No two share an owner id. */
record Claim(String name, String owner, Terms terms, Thread thread) {}
