package io.github.batonlock.redis.internal.lock;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.redis.internal.topology.Slots;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeysTest {
  @Test
  void slotsAreThoseOfRedisCluster() {
    assertThat(Slots.of("123456789")).isEqualTo(0x31C3); // The check value of CRC-16/XMODEM.
    assertThat(Slots.of("foo")).isEqualTo(12182);
    assertThat(Slots.of("a{foo}{bar}")).isEqualTo(12182);
    assertThat(Slots.of("{}{foo}")).isNotEqualTo(12182);
  }

  @Test
  void everySlotHasATag() {
    for (int slot = 0; slot < Slots.COUNT; slot++) {
      assertThat(Slots.of("{" + Slots.tag(slot) + "}")).isEqualTo(slot);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "lock:", "{app}:", "a}b:"})
  void allKeysOfALockShareItsSlotWhateverBracesItsNameHas(String prefix) {
    Random random = new Random(1);
    String[] pieces = {"{", "}", "{}", "a", "b", " ", "*", "🔒"};
    for (int i = 0; i < 2000; i++) {
      StringBuilder name = new StringBuilder();
      random.ints(1 + random.nextInt(6), 0, pieces.length).forEach(n -> name.append(pieces[n]));
      Keys keys = Keys.of(prefix, name.toString());

      assertThat(keys.all())
          .doesNotHaveDuplicates()
          .allMatch(key -> key.startsWith(prefix) && Slots.of(key) == Slots.of(prefix + name));
    }
  }
}
