package io.llmlatency;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Named.named;

import io.llmlatency.call.Outcome;
import io.llmlatency.testing.Rig;
import java.util.ArrayList;
import java.util.List;
import java.util.Spliterator;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A measured stream reads as much of its source as a bare one does. */
class LazyStreamTest {
  private final Rig rig = new Rig();
  private final AtomicInteger produced = new AtomicInteger();

  static Stream<Named<Function<Stream<String>, Object>>> uses() {
    return Stream.of(
        named("findFirst", tokens -> tokens.findFirst()),
        named("limit", tokens -> tokens.limit(3).toList()),
        named("limit(0)", tokens -> tokens.limit(0).toList()),
        named("takeWhile", tokens -> tokens.takeWhile(token -> !token.equals("4")).toList()),
        named("anyMatch", tokens -> tokens.anyMatch("7"::equals)),
        named("filter and skip", tokens -> tokens.filter(t -> t.endsWith("5")).skip(1).findAny()),
        named("primitives", tokens -> tokens.mapToInt(Integer::parseInt).limit(4).sum()),
        named("flatMap", tokens -> tokens.flatMap(t -> Stream.of(t, t)).limit(5).toList()),
        named("sorted", tokens -> tokens.sorted().limit(2).toList()),
        named("iterator", tokens -> tokens.iterator().next()),
        named("limit and iterator", tokens -> tokens.limit(3).iterator().next()),
        named("concat", tokens -> Stream.concat(tokens.limit(3), Stream.of("x")).toList()),
        named("inside a flatMap", tokens -> Stream.of(tokens).flatMap(t -> t.limit(3)).findAny()),
        named("iterator, then the rest", LazyStreamTest::oneAndTheRest),
        named("toList", tokens -> tokens.toList()));
  }

  @ParameterizedTest
  @MethodSource("uses")
  void overAFlatMap(Function<Stream<String>, Object> use) {
    assertSameAsBare(use, () -> Stream.of(1, 2).flatMap(unused -> tokens()));
  }

  @ParameterizedTest
  @MethodSource("uses")
  void overAPlainSource(Function<Stream<String>, Object> use) {
    assertSameAsBare(use, this::tokens);
  }

  @Test
  void aParallelConsumerGetsEveryElementInOrder() {
    Stream<String> source = Stream.of(1, 2).flatMap(unused -> Stream.of("a", "b"));

    assertThat(measured(source).parallel().skip(1).limit(9).toList())
        .containsExactly("b", "a", "b");
    assertThat(rig.onlyCall().outcome()).isEqualTo(Outcome.OK);
  }

  @Test
  void stoppingEarlyIsACancellation() {
    try (Stream<String> tokens = measured(Stream.of(1).flatMap(unused -> tokens()))) {
      assertThat(tokens.limit(3).toList()).hasSize(3);
    }

    assertThat(rig.onlyCall().outcome()).isEqualTo(Outcome.CANCELLED);
    assertThat(rig.onlyCall().reply().outputChunks()).contains(3L);
  }

  @Test
  void runningOutBeforeTheLimitIsASuccess() {
    assertThat(measured(Stream.of("a", null)).limit(3).toList()).containsExactly("a", null);

    assertThat(rig.onlyCall().outcome()).isEqualTo(Outcome.OK);
  }

  @Test
  void aFailureOfTheSourceUnderALimitIsAnError() {
    Stream<String> failing = Stream.of("1", "x").map(text -> "" + Integer.parseInt(text));

    assertThatThrownBy(() -> measured(failing).limit(3).toList())
        .isInstanceOf(NumberFormatException.class);

    assertThat(rig.onlyCall().outcome()).isEqualTo(Outcome.ERROR);
  }

  private static List<String> oneAndTheRest(Stream<String> tokens) {
    List<String> all = new ArrayList<>();
    Spliterator<String> spliterator = tokens.spliterator();
    spliterator.tryAdvance(all::add);
    spliterator.forEachRemaining(all::add);
    return all;
  }

  private void assertSameAsBare(
      Function<Stream<String>, Object> use, Supplier<Stream<String>> source) {
    Object expected = use.apply(source.get());
    int producedBare = produced.getAndSet(0);

    try (Stream<String> tokens = measured(source.get())) {
      assertThat(use.apply(tokens)).isEqualTo(expected);
    }

    assertThat(produced).hasValue(producedBare);
    assertThat(rig.calls).hasSize(1);
  }

  private Stream<String> measured(Stream<String> source) {
    return rig.latency.call("m").stream(() -> source);
  }

  private Stream<String> tokens() {
    return IntStream.range(0, 100).mapToObj(i -> "" + produced.incrementAndGet());
  }
}
