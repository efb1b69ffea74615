# Jaeger, Prometheus and Grafana for one machine, reachable on loopback only. See docs/setup.md.
name: llm-latency

services:
  traces:
    image: jaegertracing/jaeger:2.19.0
    ports:
      - 127.0.0.1:4318:4318 # OTLP over HTTP
      - 127.0.0.1:9411:9411 # Zipkin's format, which the Spring Boot example sends
      - 127.0.0.1:16686:16686

  prometheus:
    image: prom/prometheus:v3.13.2
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=32d # The error budget looks back 30 days.
      - --web.enable-otlp-receiver
      # Without a zero to start from, rate() misses the calls in a series' first export.
      - --enable-feature=exemplar-storage,created-timestamp-zero-ingestion
    ports:
      - 127.0.0.1:9090:9090
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../../dashboards/rules:/etc/prometheus/rules:ro
      - prometheus:/prometheus

  grafana:
    image: grafana/grafana:13.2.3
    environment:
      # Anyone on this machine may look, and nobody can sign in with the default password.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_USERS_VIEWERS_CAN_EDIT: "true" # A trace opens in Explore, which is otherwise for editors.
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/dashboards/llm-latency.json
    ports:
      - 127.0.0.1:3000:3000
    volumes:
      - ./grafana/datasources/jaeger.yml:/etc/grafana/provisioning/datasources/llm-latency.yml:ro
      - ./grafana/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ../../dashboards/llm-latency.json:/etc/dashboards/llm-latency.json:ro
    depends_on:
      - prometheus
      - traces

volumes:
  prometheus:
