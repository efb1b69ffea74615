package io.llmlatency.boot;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.ChatModelCallAdvisor;
import org.springframework.ai.chat.client.advisor.ChatModelStreamAdvisor;
import org.springframework.ai.chat.client.advisor.api.CallAdvisor;
import org.springframework.ai.chat.client.advisor.api.CallAdvisorChain;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisor;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisorChain;
import reactor.core.publisher.Flux;

/**
 * A Spring AI advisor that names the scenario of a {@code ChatClient}'s call, and of each step of
 * its tool loop. It does nothing for a model that the starter does not measure. Thread-safe.
 *
 * <pre>{@code
 * chatClient.prompt(question).advisors(Scenario.named("summary")).call().content();
 * }</pre>
 *
 * <p>Of several, the one that was added last wins, so a call's own overrides its client's default.
 * Spring AI keeps the order of a list of advisors only until its chain is copied twice, as by a
 * tool loop and a validation advisor of your own. Give the call's scenario an {@code advisors(...)}
 * of its own there.
 */
public final class Scenario
    implements CallAdvisor, StreamAdvisor, Consumer<ChatClient.AdvisorSpec> {
  private static final AtomicLong MADE = new AtomicLong();

  private final String name;
  private final Added added;
  private final long number = MADE.incrementAndGet();

  /** Spring AI tells an advisor that it is being added only if it is given alone. */
  private enum Added {
    IN_A_LIST,
    TO_A_CLIENT,
    TO_A_CALL
  }

  private Scenario(String name, Added added) {
    this.name = name;
    this.added = added;
  }

  /**
   * Returns an advisor.
   *
   * @throws IllegalArgumentException unless the name is printable ASCII, as a header's value is
   */
  public static Scenario named(String name) {
    if (requireNonNull(name, "name").isBlank()
        || !name.chars().allMatch(c -> c >= ' ' && c <= '~')) {
      throw new IllegalArgumentException(
          "a scenario's name must be printable ASCII, but is \"" + name + "\"");
    }
    return new Scenario(name.strip(), Added.IN_A_LIST);
  }

  /** Adds this scenario as the newest. {@code advisors} and {@code defaultAdvisors} call this. */
  @Override
  public void accept(ChatClient.AdvisorSpec advisors) {
    boolean isDefault =
        StackWalker.getInstance()
            .walk(
                callers ->
                    callers.limit(5).anyMatch(it -> it.getMethodName().equals("defaultAdvisors")));
    advisors.advisors(new Scenario(name, isDefault ? Added.TO_A_CLIENT : Added.TO_A_CALL));
  }

  @Override
  public ChatClientResponse adviseCall(ChatClientRequest request, CallAdvisorChain chain) {
    boolean copied =
        chain instanceof StreamAdvisorChain both
            && both.getStreamAdvisors().stream()
                .noneMatch(ChatModelStreamAdvisor.class::isInstance);
    String winner = addedLast(chain.getCallAdvisors(), copied);
    return CurrentScenario.during(winner, () -> chain.nextCall(request));
  }

  @Override
  public Flux<ChatClientResponse> adviseStream(
      ChatClientRequest request, StreamAdvisorChain chain) {
    boolean copied =
        chain instanceof CallAdvisorChain both
            && both.getCallAdvisors().stream().noneMatch(ChatModelCallAdvisor.class::isInstance);
    String winner = addedLast(chain.getStreamAdvisors(), copied);
    return chain
        .nextStream(SdkScenarioHeader.addTo(request, chain, winner))
        .contextWrite(context -> context.put(CurrentScenario.REACTOR_KEY, winner));
  }

  @Override
  public String getName() {
    return "scenario";
  }

  /** Just before the model, so that the calls that other advisors make keep their own scenario. */
  @Override
  public int getOrder() {
    return LOWEST_PRECEDENCE - 1;
  }

  /**
   * Spring AI reverses equal advisors as it builds a chain, and again in each copy, such as its
   * tool loop's. A copy lacks the model's advisor of the other kind, but does not show how many
   * came before it. So the order decides only what the numbers cannot.
   */
  private String addedLast(List<?> advisors, boolean copied) {
    Scenario newest = this;
    Scenario last = null;
    for (Object advisor : advisors) {
      if (advisor instanceof Scenario other) {
        newest = other.number > newest.number ? other : newest;
        last = last == null || copied ? other : last;
      }
    }
    return last != null && last.added == Added.IN_A_LIST && newest.added != Added.TO_A_CALL
        ? last.name
        : newest.name;
  }
}
