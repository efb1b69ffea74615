package io.llmlatency.boot;

class SpringAiMvcTest extends SpringAiTest {
  SpringAiMvcTest() {
    super("servlet");
  }
}
