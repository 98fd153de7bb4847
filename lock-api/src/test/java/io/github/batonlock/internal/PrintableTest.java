package io.github.batonlock.internal;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PrintableTest {
  @Test
  void whatCouldSteerATerminalOrForgeALogLineIsEscaped() {
    assertThat(Printable.of("a\033[2J\r\n\177\u009b\u2028\u202e\ud83d"))
        .isEqualTo("a\\u001b[2J\\u000d\\u000a\\u007f\\u009b\\u2028\\u202e\\ud83d");
  }

  @Test
  void anInvisibleCharacterBeyondTheBasicPlaneBecomesTwoEscapes() {
    assertThat(Printable.of(Character.toString(0xE0041))).isEqualTo("\\udb40\\udc41");
  }

  @Test
  void textInAnyScriptIsLeftAlone() {
    String text = "caf\u00e9 \u9501 \ud83d\udd12 $1 \\";

    assertThat(Printable.of(text)).isEqualTo(text);
  }
}
