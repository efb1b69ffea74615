package io.llmlatency.internal.formats;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What hosts, models and headers tell about who answers. */
public final class Providers {
  /** The first match wins. */
  private static final List<Map.Entry<String, String>> BY_DOMAIN =
      List.of(
          Map.entry("openai.com", "openai"),
          Map.entry("anthropic.com", "anthropic"),
          Map.entry("openai.azure.com", "azure.ai.openai"),
          Map.entry("cognitiveservices.azure.com", "azure.ai.openai"),
          Map.entry("api.cognitive.microsoft.com", "azure.ai.openai"),
          Map.entry("ai.azure.com", "azure.ai.inference"),
          Map.entry("generativelanguage.googleapis.com", "gcp.gemini"),
          Map.entry("cohere.com", "cohere"),
          Map.entry("cohere.ai", "cohere"),
          Map.entry("mistral.ai", "mistral"),
          Map.entry("deepseek.com", "deepseek"),
          Map.entry("groq.com", "groq"),
          Map.entry("x.ai", "x_ai"),
          Map.entry("perplexity.ai", "perplexity"),
          Map.entry("moonshot.ai", "moonshot_ai"),
          Map.entry("moonshot.cn", "moonshot_ai"),
          Map.entry("ollama.com", "ollama"),
          Map.entry("cerebras.ai", "cerebras"),
          Map.entry("fireworks.ai", "fireworks"),
          Map.entry("openrouter.ai", "openrouter"),
          Map.entry("together.ai", "together"),
          Map.entry("together.xyz", "together"),
          Map.entry("dashscope.aliyuncs.com", "dashscope"),
          Map.entry("dashscope-intl.aliyuncs.com", "dashscope"),
          Map.entry("dashscope-us.aliyuncs.com", "dashscope"),
          Map.entry("huggingface.co", "huggingface"));

  /** Their makers disclose only summaries of their reasoning, whoever relays them. */
  private static final Pattern SUMMARIZING_MODELS =
      Pattern.compile("(?:^|[./:])(?:claude-(?!3[-.]7)|gemini-|gpt-[5-9]|o[134]\\b)");

  /** Of Cloudflare, Portkey, Helicone, and Kong or nginx. */
  private static final List<String> CACHE_STATUS_HEADERS =
      List.of("cf-aig-cache-status", "x-portkey-cache-status", "helicone-cache", "x-cache-status");

  private Providers() {}

  /**
   * Returns the host's provider, in OpenTelemetry's spelling where it has one, or null for a host
   * that says nothing, such as a gateway's.
   */
  public static @Nullable String of(String host) {
    String name = host.toLowerCase(Locale.ROOT);
    for (Map.Entry<String, String> provider : BY_DOMAIN) {
      if (isWithin(name, provider.getKey())) {
        return provider.getValue();
      }
    }
    if (isWithin(name, "googleapis.com") && name.contains("aiplatform.")) {
      return "gcp.vertex_ai";
    }
    boolean aws = isWithin(name, "amazonaws.com") || isWithin(name, "api.aws");
    return aws && (name.contains("bedrock-runtime") || name.contains("bedrock-mantle"))
        ? "aws.bedrock"
        : null;
  }

  /** Returns the upstream that Hugging Face's router, LiteLLM or Azure's spill-over names. */
  public static @Nullable String upstream(Function<String, @Nullable String> headers) {
    if (headers.apply("x-ms-spillover-from-deployment") != null) {
      return headers.apply("x-ms-deployment-name");
    }
    String provider = headers.apply("x-inference-provider");
    return provider != null ? provider : headers.apply("x-litellm-model-id");
  }

  /** Whether a gateway says that it answered from its cache. */
  public static boolean isCachedAnswer(Function<String, @Nullable String> headers) {
    for (String name : CACHE_STATUS_HEADERS) {
      String status = headers.apply(name);
      if (status != null && status.toUpperCase(Locale.ROOT).endsWith("HIT")) {
        return true;
      }
    }
    return headers.apply("x-litellm-cache-key") != null;
  }

  /** Whether what this model streams as its reasoning is only a summary of it. */
  public static boolean summarizesReasoning(String model) {
    return SUMMARIZING_MODELS.matcher(model).find();
  }

  private static boolean isWithin(String host, String domain) {
    int start = host.length() - domain.length();
    return host.endsWith(domain) && (start == 0 || host.charAt(start - 1) == '.');
  }
}
