package io.llmlatency.cli.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.cli.io.LineSorter.Line;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LineSorterTest {
  /** From a run for each line, which merges merged runs, to none. */
  @ParameterizedTest
  @ValueSource(ints = {1, 1_000, 100_000, 10_000_000})
  void sortsByKeyAndThenByTextInAnyMemory(int memoryBytes) {
    Random random = new Random(1);
    List<String> expected = new ArrayList<>();
    List<String> sorted = new ArrayList<>();

    try (LineSorter sorter = new LineSorter(memoryBytes)) {
      for (int position = 0; position < 4_200; position++) {
        Line line =
            new Line(
                random.nextInt(10), position, Long.toString(random.nextLong()).getBytes(UTF_8));
        sorter.add(line);
        expected.add(describe(line));
      }
      sorter.drain(line -> sorted.add(describe(line)));
    }

    assertThat(sorted).isEqualTo(expected.stream().sorted().toList());
  }

  private static String describe(Line line) {
    return line.key() + " " + new String(line.text(), UTF_8) + " " + line.position();
  }
}
