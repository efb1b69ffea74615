package io.llmlatency.boot;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.SpringApplication;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.support.ContextPropagatingTaskDecorator;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Hooks;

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

    /** Under automatic propagation, {@code subscribe} carries nothing unless it is asked to. */
    @PostMapping("/emitted/{model}")
    SseEmitter emitted(@PathVariable String model) {
      SseEmitter emitter = new SseEmitter();
      Flux<String> answer = routes.prompt(model, "Weather?").stream().content();
      (Hooks.isAutomaticContextPropagationEnabled() ? answer.contextCapture() : answer)
          .subscribe(text -> send(emitter, text), emitter::completeWithError, emitter::complete);
      return emitter;
    }

    private static void send(SseEmitter emitter, String text) {
      try {
        emitter.send(text);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @PostMapping("/forwarded/{model}")
    ModelAndView forwarded(@PathVariable String model) {
      return new ModelAndView("forward:/callable/" + model);
    }

    /** Its handler runs in the dispatch that follows the asynchronous work. */
    @PostMapping("/recovered/{model}")
    Callable<String> recovered(@PathVariable String model) {
      return () -> {
        throw new UnsupportedOperationException(model);
      };
    }

    @ExceptionHandler
    String recover(UnsupportedOperationException failure) {
      return blocking(failure.getMessage());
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
    "emitted, openAi",
    "emitted, ollama",
    "recovered, ollama",
    "future, openAi"
  })
  void eachWayToAnswerIsATurn(String route, String model) {
    assertWholeTurn(route, model);
  }

  @Test
  void aForwardedRequestIsOneTurnNamedByTheRouteThatAnswers() {
    assertThat(send("/forwarded/ollama")).contains("Sunny");

    assertThat(onlyTurn().name()).isEqualTo("POST /callable/{model}");
    assertThat(onlyTurn().calls()).isEqualTo(2);
  }
}
