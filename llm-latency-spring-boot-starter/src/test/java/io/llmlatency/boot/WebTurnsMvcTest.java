package io.llmlatency.boot;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.SpringApplication;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.support.ContextPropagatingTaskDecorator;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

class WebTurnsMvcTest extends WebTurnsTest {
  @Override
  SpringApplication application() {
    return new SpringApplication(Routes.class, ServletRoutes.class);
  }

  @RestController
  static class ServletRoutes {
    private final Routes routes;

    ServletRoutes(Routes routes) {
      this.routes = routes;
    }

    @PostMapping("/blocking/{model}")
    String blocking(@PathVariable String model) {
      return routes.prompt(model, "Weather?").call().content();
    }

    @PostMapping("/collected/{model}")
    String collected(@PathVariable String model) {
      return routes.prompt(model, "Weather?").stream().content().reduce(String::concat).block();
    }

    @PostMapping("/callable/{model}")
    Callable<String> callable(@PathVariable String model) {
      return () -> blocking(model);
    }

    @PostMapping("/future/{model}")
    CompletableFuture<String> future(@PathVariable String model) {
      SimpleAsyncTaskExecutor executor = new SimpleAsyncTaskExecutor();
      executor.setTaskDecorator(new ContextPropagatingTaskDecorator());
      return executor.submitCompletable(() -> blocking(model));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "blocking, openAi",
    "collected, openAi",
    "collected, anthropic",
    "collected, ollama",
    "callable, ollama",
    "future, openAi"
  })
  void eachWayToAnswerIsATurn(String route, String model) {
    assertWholeTurn(route, model);
  }
}
