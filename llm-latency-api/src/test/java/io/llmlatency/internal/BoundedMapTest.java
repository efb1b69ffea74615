package io.llmlatency.internal;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class BoundedMapTest {
  @Test
  void aFullMapRefusesNewKeysButServesKnownAndReservedOnes() {
    BoundedMap<String, Integer> map = new BoundedMap<>(1);
    map.getOrCreate("a", String::length);

    assertThat(map.getOrCreate("bb", String::length)).isNull();
    assertThat(map.getOrCreate("a", key -> 9)).isEqualTo(1);
    assertThat(map.reserve("ccc", String::length)).isEqualTo(3);
  }

  @Test
  void onlyIdleEntriesMakeRoom() {
    BoundedMap<String, Integer> map = new BoundedMap<>(2, calls -> calls == 0);
    map.getOrCreate("idle", key -> 0);
    map.getOrCreate("busy", key -> 1);

    assertThat(map.getOrCreate("new", key -> 1)).isEqualTo(1);
    assertThat(map.getOrCreate("later", key -> 1)).isNull();
    assertThat(map.asMap()).containsOnlyKeys("busy", "new");
  }
}
