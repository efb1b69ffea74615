package io.llmlatency.boot;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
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
 * Spring AI does not show when a list of advisors is added, so one in a list counts as added when
 * it was made: pass a constant in an {@code advisors(...)} of its own.
 */
public final class Scenario
    implements CallAdvisor, StreamAdvisor, Consumer<ChatClient.AdvisorSpec> {
  private static final AtomicLong MADE = new AtomicLong();

  private final String name;
  private final long number = MADE.incrementAndGet();

  private Scenario(String name) {
    this.name = name;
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
    return new Scenario(name.strip());
  }

  /** Adds this scenario as the newest. {@code advisors} and {@code defaultAdvisors} call this. */
  @Override
  public void accept(ChatClient.AdvisorSpec advisors) {
    advisors.advisors(new Scenario(name));
  }

  @Override
  public ChatClientResponse adviseCall(ChatClientRequest request, CallAdvisorChain chain) {
    return CurrentScenario.during(newest(chain.getCallAdvisors()), () -> chain.nextCall(request));
  }

  @Override
  public Flux<ChatClientResponse> adviseStream(
      ChatClientRequest request, StreamAdvisorChain chain) {
    String winner = newest(chain.getStreamAdvisors());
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
   * The chain's own order says nothing: Spring AI reverses equal advisors each time it copies it.
   */
  private String newest(List<?> advisors) {
    Scenario newest = this;
    for (Object advisor : advisors) {
      if (advisor instanceof Scenario other && other.number > newest.number) {
        newest = other;
      }
    }
    return newest.name;
  }
}
