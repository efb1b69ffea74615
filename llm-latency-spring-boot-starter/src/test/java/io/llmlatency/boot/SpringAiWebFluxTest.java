package io.llmlatency.boot;

class SpringAiWebFluxTest extends SpringAiTest {
  SpringAiWebFluxTest() {
    super("reactive");
  }
}
