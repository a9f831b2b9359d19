rule_files: [../rules/service.yml]

# Each series has a sample a minute.
tests:
  - name: one instance stops answering
    interval: 1m
    input_series:
      - { series: 'up{job="nearhand", instance="a"}', values: 1x10 0x30 }
      - { series: 'up{job="nearhand", instance="b"}', values: 1x40 }
    alert_rule_test:
      - { alertname: NearhandDown, eval_time: 10m, exp_alerts: [] }
      - alertname: NearhandDown
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: critical, job: nearhand, instance: a }
            exp_annotations: { summary: "Prometheus cannot scrape Nearhand" }

  - name: no instance is left to scrape
    interval: 1m
    input_series:
      - { series: 'up{job="nearhand", instance="a"}', values: 1x10 stale }
    alert_rule_test:
      - { alertname: NearhandDown, eval_time: 10m, exp_alerts: [] }
      - alertname: NearhandDown
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: critical, job: nearhand }
            exp_annotations: { summary: "Prometheus cannot scrape Nearhand" }

  - name: 503s count, and 404s and failed health checks do not
    interval: 1m
    input_series:
      - { series: 'nearhand_http_requests_total{status="200"}', values: 0+1000x40 }
      - { series: 'nearhand_http_requests_total{status="404"}', values: 0+500x40 }
      - { series: 'nearhand_http_requests_total{status="503", route="/health/ready"}', values: 0+100x40 }
      - { series: 'nearhand_http_requests_total{status="503"}', values: 0+1x10 110+100x29 }
    alert_rule_test:
      - { alertname: NearhandServerErrors, eval_time: 10m, exp_alerts: [] }
      - alertname: NearhandServerErrors
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: "Over 1% of requests get a 5xx" }

  - name: slow searches count, and slow imports do not
    interval: 1m
    input_series:
      - { series: 'nearhand_http_request_seconds_bucket{route="/v1/fleets/{fleet}/nearest", le="0.1"}', values: 0+600x10 6000x30 }
      - { series: 'nearhand_http_request_seconds_bucket{route="/v1/fleets/{fleet}/nearest", le="1"}', values: 0+600x40 }
      - { series: 'nearhand_http_request_seconds_bucket{route="/v1/fleets/{fleet}/nearest", le="+Inf"}', values: 0+600x40 }
      - { series: 'nearhand_http_request_seconds_bucket{route="/v1/zones", le="0.1"}', values: 0+600x10 6000x30 }
      - { series: 'nearhand_http_request_seconds_bucket{route="/v1/zones", le="1"}', values: 0+600x40 }
      - { series: 'nearhand_http_request_seconds_bucket{route="/v1/zones", le="+Inf"}', values: 0+600x40 }
    alert_rule_test:
      - { alertname: NearhandSlowRequests, eval_time: 10m, exp_alerts: [] }
      - alertname: NearhandSlowRequests
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: warning, route: "/v1/fleets/{fleet}/nearest" }
            exp_annotations: { summary: "The p99 of /v1/fleets/{fleet}/nearest is over 250 ms" }

  - name: repeated failures count, and a single one does not
    interval: 1m
    input_series:
      - { series: 'nearhand_job_failures_total{task="sweep"}', values: 0x10 5+5x30 }
      - { series: 'nearhand_job_failures_total{task="relay"}', values: 0x2 1x38 }
    alert_rule_test:
      - { alertname: NearhandJobFailing, eval_time: 10m, exp_alerts: [] }
      - alertname: NearhandJobFailing
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: warning, task: sweep }
            exp_annotations: { summary: "The background job sweep keeps failing" }

  - name: a backlog counts, and a burst does not
    interval: 1m
    input_series:
      - { series: 'nearhand_changes_pending{instance="a"}', values: 0x7 5000 3 3 500x30 }
    alert_rule_test:
      - { alertname: NearhandChangesPending, eval_time: 10m, exp_alerts: [] }
      - alertname: NearhandChangesPending
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: "Committed changes are not reaching Redis" }
