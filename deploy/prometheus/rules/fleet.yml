groups:
  - name: fleet
    rules:
      - alert: NearhandSweepLagging
        expr: histogram_quantile(0.99, sum by (le) (rate(nearhand_sweep_lag_seconds_bucket[5m]))) > 15
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Silent riders wait over 15 s to be swept

      - alert: NearhandFixesRefused
        expr: |
          sum(rate(nearhand_fixes_total{outcome=~"rejected|too_old"}[5m]))
            / sum(rate(nearhand_fixes_total[5m])) > 0.05
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Over 5% of fixes are rejected or too old

      - alert: NearhandTrailsDropped
        expr: sum(increase(nearhand_trail_dropped_bytes_total[5m])) > 0
        labels: { severity: warning }
        annotations:
          summary: Positions are being left out of trails
