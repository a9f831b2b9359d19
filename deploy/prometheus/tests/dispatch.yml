rule_files: [../rules/dispatch.yml]

# Each series has a sample a minute.
tests:
  - name: offers come late
    interval: 1m
    input_series:
      - { series: 'nearhand_dispatch_wait_seconds_bucket{le="60"}', values: 0+600x10 6000x30 }
      - { series: 'nearhand_dispatch_wait_seconds_bucket{le="1800"}', values: 0+600x40 }
      - { series: 'nearhand_dispatch_wait_seconds_bucket{le="+Inf"}', values: 0+600x40 }
    alert_rule_test:
      - { alertname: NearhandOrdersWaiting, eval_time: 10m, exp_alerts: [] }
      - alertname: NearhandOrdersWaiting
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: "One order in ten waits over 5 minutes for an offer" }

  - name: offers stop while orders wait
    interval: 1m
    input_series:
      - { series: 'nearhand_dispatches_waiting{instance="a"}', values: 50x40 }
      - { series: 'nearhand_dispatch_changes_total{state="offered"}', values: 0+10x10 100x30 }
    alert_rule_test:
      - { alertname: NearhandOffersStopped, eval_time: 10m, exp_alerts: [] }
      - alertname: NearhandOffersStopped
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: "Orders are waiting and none is being offered" }

  - name: instances that report the same few orders are not added up
    interval: 1m
    input_series:
      - { series: 'nearhand_dispatches_waiting{instance="a"}', values: 6x40 }
      - { series: 'nearhand_dispatches_waiting{instance="b"}', values: 6x40 }
      - { series: 'nearhand_dispatch_changes_total{state="offered"}', values: 0x40 }
    alert_rule_test:
      - { alertname: NearhandOffersStopped, eval_time: 30m, exp_alerts: [] }

  - name: expiries count, and cancellations do not
    interval: 1m
    input_series:
      - { series: 'nearhand_dispatch_changes_total{state="completed"}', values: 0+100x40 }
      - { series: 'nearhand_dispatch_changes_total{state="cancelled"}', values: 0+20x40 }
      - { series: 'nearhand_dispatch_changes_total{state="expired"}', values: 0x10 20+20x30 }
    alert_rule_test:
      - { alertname: NearhandOrdersExpiring, eval_time: 10m, exp_alerts: [] }
      - alertname: NearhandOrdersExpiring
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: "Over 2% of orders end without a rider" }
