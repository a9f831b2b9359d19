groups:
  - name: service
    rules:
      - alert: NearhandDown
        expr: up{job="nearhand"} == 0 or absent(up{job="nearhand"})
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: Prometheus cannot scrape Nearhand

      - alert: NearhandServerErrors
        expr: |
          sum(rate(nearhand_http_requests_total{status=~"5..", route!~"/health/.*"}[5m]))
            / sum(rate(nearhand_http_requests_total{route!~"/health/.*"}[5m])) > 0.01
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: Over 1% of requests get a 5xx

      # Batches and imports are slow by their size, so they are left out.
      - alert: NearhandSlowRequests
        expr: |
          histogram_quantile(0.99, sum by (le, route) (
            rate(nearhand_http_request_seconds_bucket{route=~".*/(location|nearest|viewport)|/v1/track/.*"}[5m])
          )) > 0.25
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The p99 of {{ $labels.route }} is over 250 ms

      - alert: NearhandJobFailing
        expr: sum by (task) (rate(nearhand_job_failures_total[2m])) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The background job {{ $labels.task }} keeps failing

      # The minimum, since a busy service often has a few on their way.
      - alert: NearhandChangesPending
        expr: max(min_over_time(nearhand_changes_pending[2m])) > 100
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: Committed changes are not reaching Redis
