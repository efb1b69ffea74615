apiVersion: 1

datasources:
  - name: Prometheus
    uid: prometheus
    type: prometheus
    access: proxy
    url: http://prometheus:9090
    isDefault: true
    jsonData:
      exemplarTraceIdDestinations:
        # This opens Grafana's Explore. A link by datasourceUid would send a query of the type
        # "traceql", which the Jaeger data source ignores. Decoded, the panes are
        # {"a":{"datasource":"jaeger","queries":[{"refId":"A","query":"TRACE_ID"}]}}.
        - name: trace_id
          url: /explore?schemaVersion=1&panes=%7B%22a%22:%7B%22datasource%22:%22jaeger%22,%22queries%22:%5B%7B%22refId%22:%22A%22,%22query%22:%22$${__value.raw}%22%7D%5D%7D%7D
          urlDisplayLabel: Open the trace

  - name: Jaeger
    uid: jaeger
    type: jaeger
    access: proxy
    url: http://traces:16686
