package com.example.chat;

import io.micrometer.observation.ObservationRegistry;
import io.opentelemetry.exporter.zipkin.ZipkinSpanExporter;
import java.util.Map;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.embedding.EmbeddingModel;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;
import reactor.core.publisher.Flux;

/** An ordinary Spring AI application. The provider is {@code openAi} or {@code ollama}. */
@SpringBootApplication
@RestController
public class ChatApplication {
  private final Map<String, ChatModel> models;
  private final Map<String, EmbeddingModel> embeddings;
  private final Shop shop;
  private final ObservationRegistry observations;

  ChatApplication(
      Map<String, ChatModel> models,
      Map<String, EmbeddingModel> embeddings,
      Shop shop,
      ObservationRegistry observations) {
    this.models = models;
    this.embeddings = embeddings;
    this.shop = shop;
    this.observations = observations;
  }

  public static void main(String[] args) {
    SpringApplication.run(ChatApplication.class, args);
  }

  /** Sends traces to Jaeger or Zipkin. Any exporter that Boot configures would do as well. */
  @Bean
  @SuppressWarnings("deprecation")
  static ZipkinSpanExporter spanExporter(@Value("${zipkin.url}") String url) {
    return ZipkinSpanExporter.builder()
        .setEndpoint(url)
        .setLocalIpAddressSupplier(() -> null)
        .build();
  }

  @GetMapping("/{provider}/call")
  String call(@PathVariable String provider, @RequestParam String question) {
    return client(provider).prompt(question).call().content();
  }

  @GetMapping("/{provider}/stream")
  Flux<String> stream(@PathVariable String provider, @RequestParam String question) {
    return client(provider).prompt(question).stream().content();
  }

  /** Embeds the question, searches, lets the model call a tool, and streams its answer. */
  @GetMapping("/{provider}/ask")
  Flux<String> ask(@PathVariable String provider, @RequestParam String question) {
    ChatClient client = client(provider);
    String passage = shop.search(embeddings.get(provider + "EmbeddingModel").embed(question));
    return client.prompt(question).system(passage).tools(shop).stream().content();
  }

  private ChatClient client(String provider) {
    ChatModel model = models.get(provider + "ChatModel");
    if (model == null) {
      throw new ResponseStatusException(HttpStatus.NOT_FOUND);
    }
    return ChatClient.create(model, observations);
  }
}
