# Tempo in place of Jaeger. Name this file after compose.yaml.
services:
  traces:
    image: grafana/tempo:2.10.8
    command: [-config.file=/etc/tempo.yml]
    volumes:
      - ./tempo.yml:/etc/tempo.yml:ro

  grafana:
    volumes:
      - ./grafana/datasources/tempo.yml:/etc/grafana/provisioning/datasources/llm-latency.yml:ro
