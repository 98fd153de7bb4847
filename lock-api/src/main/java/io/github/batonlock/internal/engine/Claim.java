package io.github.batonlock.internal.engine;

/**
 * One owner id's use of a name, from its first request to its release. No two claims share an owner
 * id. Whoever has the claim last ends its pass.
 */
record Claim(String name, String owner, Lifetime.Pass pass) {}
