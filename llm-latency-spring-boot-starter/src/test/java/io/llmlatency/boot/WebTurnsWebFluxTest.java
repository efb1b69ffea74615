package io.llmlatency.boot;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.WebApplicationType;
import org.springframework.util.ClassUtils;

class WebTurnsWebFluxTest extends WebTurnsTest {
  /** Boot would choose Tomcat, which is on the class path too. */
  @Override
  SpringApplication application() {
    String netty =
        SpringBootVersion.getVersion().startsWith("3.")
            ? "org.springframework.boot.web.embedded.netty.NettyReactiveWebServerFactory"
            : "org.springframework.boot.reactor.netty.NettyReactiveWebServerFactory";
    SpringApplication application =
        new SpringApplication(ClassUtils.resolveClassName(netty, null), Routes.class);
    application.setWebApplicationType(WebApplicationType.REACTIVE);
    return application;
  }
}
