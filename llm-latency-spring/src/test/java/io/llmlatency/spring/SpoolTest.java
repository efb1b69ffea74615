package io.llmlatency.spring;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SpoolTest {
  private static final int LIMIT = 1_000;

  @ParameterizedTest
  @ValueSource(ints = {0, LIMIT, LIMIT + 1, 200_000})
  void itGivesBackWhatWasWrittenInPiecesOfAnySize(int size) throws IOException {
    Random random = new Random(size);
    byte[] bytes = new byte[size];
    random.nextBytes(bytes);
    Spool spool = new Spool(LIMIT);
    for (int at = 0; at < size; ) {
      int length = Math.min(size - at, random.nextInt(2 * LIMIT));
      spool.write(bytes, at, length);
      at += length;
    }

    assertThat(spool.inMemory().isPresent()).isEqualTo(size <= LIMIT);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    spool.drainTo(out);
    assertThat(out.toByteArray()).isEqualTo(bytes);
  }
}
