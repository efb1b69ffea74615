package io.llmlatency.cli.workload;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.SplittableRandom;

/**
 * A request whose prompt is random words. Common three-letter words are one token each, both to
 * real tokenizers and by the rule of four bytes a token.
 *
 * @param seed the run's seed
 * @param number unique in the run, and not 0. With the seed, it fixes the words
 * @param shape the sizes
 */
record GeneratedRequest(long seed, long number, CallShape shape) implements RequestTemplate {
  private static final List<String> WORDS =
      List.of(
          ("act age air arm art bag bar bed bit box boy bus car cat cup cut day dog ear egg end eye"
                  + " fan fly fox fun gas hat ice job key law leg log map mix net oil pen pot red"
                  + " row run sea set sky sun tax tea tip top toy van way web win")
              .split(" "));

  /** Asks for a long answer, so that the cap on output decides its length. */
  private static final String TASK = "\nWrite a very long story with these words.";

  private static final int TASK_TOKENS = 10;
  private static final long SHARED_PREFIX_NUMBER = 0;

  /** Returns random numbers that depend on nothing but the seed and the number. */
  static SplittableRandom random(long seed, long number) {
    return new SplittableRandom(new SplittableRandom(seed).nextLong() + number);
  }

  @Override
  public int promptTokens() {
    return shape.promptTokens();
  }

  @Override
  public int maxTokens() {
    return shape.answerTokens();
  }

  @Override
  public ProbeRequest to(Target target) {
    Api.Question question =
        new Api.Question(
            requireNonNull(target.model()),
            words(SHARED_PREFIX_NUMBER, shape.sharedTokens()),
            words(number, shape.promptTokens() - shape.sharedTokens() - TASK_TOKENS) + TASK,
            shape.answerTokens(),
            shape.streamed());
    ObjectNode body = target.api().body(target.base(), question);
    return target.request(
        String.valueOf(number), "POST", target.api().url(target.base(), question), body);
  }

  private String words(long textNumber, int count) {
    SplittableRandom random = random(seed, textNumber);
    StringBuilder text = new StringBuilder(4 * count);
    for (int i = 0; i < count; i++) {
      text.append(WORDS.get(random.nextInt(WORDS.size()))).append(' ');
    }
    return text.toString();
  }
}
