package io.llmlatency.boot;

import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.springframework.boot.SpringApplication;
import reactor.core.publisher.Hooks;

/** Here Reactor carries the turn itself, and the starter's hooks add no operator. */
class WebTurnsAutomaticPropagationTest extends WebTurnsMvcTest {
  @Override
  SpringApplication application() {
    SpringApplication application = super.application();
    application.setDefaultProperties(Map.of("spring.reactor.context-propagation", "auto"));
    return application;
  }

  @AfterAll
  void disableForOtherTests() {
    Hooks.disableAutomaticContextPropagation();
  }
}
