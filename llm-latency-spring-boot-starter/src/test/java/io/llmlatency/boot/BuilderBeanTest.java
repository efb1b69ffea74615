package io.llmlatency.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.springframework.test.web.client.match.MockRestRequestMatchers.requestTo;
import static org.springframework.test.web.client.response.MockRestResponseCreators.withSuccess;

import io.llmlatency.LlmLatency;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.restclient.autoconfigure.RestClientAutoConfiguration;
import org.springframework.boot.restclient.test.MockServerRestClientCustomizer;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.test.web.client.MockRestServiceServer;
import org.springframework.web.client.RestClient;
import org.springframework.web.reactive.function.client.WebClient;

/** The starter stands in for each builder bean, after the customizers have seen the real one. */
class BuilderBeanTest {
  private final ApplicationContextRunner runner =
      new ApplicationContextRunner()
          .withConfiguration(
              AutoConfigurations.of(
                  RestClientAutoConfiguration.class, LlmLatencyAutoConfiguration.class));

  @Test
  void bootsMockServerIsFoundByItsBuilder() {
    MockServerRestClientCustomizer mocks = new MockServerRestClientCustomizer();
    runner
        .withBean(MockServerRestClientCustomizer.class, () -> mocks)
        .run(
            context -> {
              assertThat(context).hasSingleBean(LlmLatency.class);
              RestClient.Builder other = context.getBean(RestClient.Builder.class);
              RestClient.Builder builder = context.getBean(RestClient.Builder.class);
              MockRestServiceServer server = mocks.getServer(builder);
              assertThat(server).isNotNull().isNotSameAs(mocks.getServer(other));
              server.expect(requestTo("http://127.0.0.1/a")).andRespond(withSuccess("b", null));

              RestClient client = builder.baseUrl("http://127.0.0.1").build();

              assertThat(client.get().uri("/a").retrieve().body(String.class)).isEqualTo("b");
              server.verify();
            });
  }

  @Test
  void aBuilderEqualsTheRealOneAndThrowsWhatThatDoes() {
    WebClient.Builder real = WebClient.builder();
    runner
        .withBean(WebClient.Builder.class, () -> real)
        .run(
            context -> {
              WebClient.Builder bean = context.getBean(WebClient.Builder.class);

              assertThat(new HashMap<>(Map.of(real, "found")).get(bean)).isEqualTo("found");
              assertThat(bean.baseUrl("http://127.0.0.1"))
                  .isSameAs(bean)
                  .isNotEqualTo(bean.clone());
              assertThatThrownBy(() -> bean.filter(null))
                  .isInstanceOf(IllegalArgumentException.class);
            });
  }
}
