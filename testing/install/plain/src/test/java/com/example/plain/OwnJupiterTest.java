package com.example.plain;

import static org.junit.jupiter.api.Assertions.assertFalse;

import org.junit.jupiter.api.Test;

/** A project's own test, which has to run beside the kit's. */
class OwnJupiterTest {
  @Test
  void theProviderLeavesOtherUrlsAlone() {
    assertFalse(new MapProvider().supports("memory:"));
  }
}
