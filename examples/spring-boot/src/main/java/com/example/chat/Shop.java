package com.example.chat;

import java.time.Duration;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Component;

/** Stands in for a vector store and an order service, which take as long as the properties say. */
@Component
public class Shop {
  private final Duration searchTime;
  private final Duration toolTime;

  Shop(
      @Value("${shop.search-time:100ms}") Duration searchTime,
      @Value("${shop.tool-time:100ms}") Duration toolTime) {
    this.searchTime = searchTime;
    this.toolTime = toolTime;
  }

  String search(float[] question) {
    pause(searchTime);
    return "Orders arrive within three days.";
  }

  @Tool(description = "Tells where an order is")
  public String orderStatus(String id) {
    pause(toolTime);
    return "Order " + id + " has left the warehouse.";
  }

  private static void pause(Duration time) {
    try {
      Thread.sleep(time.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
