groups:
  - name: dispatch
    rules:
      - alert: NearhandOrdersWaiting
        expr: histogram_quantile(0.9, sum by (le) (rate(nearhand_dispatch_wait_seconds_bucket[5m]))) > 300
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: One order in ten waits over 5 minutes for an offer

      # A wait is recorded when its offer is made, so the alert above is silent when none is.
      - alert: NearhandOffersStopped
        expr: |
          max(nearhand_dispatches_waiting) >= 10
            and sum(rate(nearhand_dispatch_changes_total{state=~"offered|assigned"}[5m])) == 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: Orders are waiting and none is being offered

      - alert: NearhandOrdersExpiring
        expr: |
          sum(rate(nearhand_dispatch_changes_total{state="expired"}[15m]))
            / sum(rate(nearhand_dispatch_changes_total{state=~"completed|cancelled|expired"}[15m])) > 0.02
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Over 2% of orders end without a rider
