rule_files: [../rules/fleet.yml]

# Each series has a sample a minute.
tests:
  - name: the sweep falls behind
    interval: 1m
    input_series:
      - { series: 'nearhand_sweep_lag_seconds_bucket{le="1"}', values: 0+600x10 6000x30 }
      - { series: 'nearhand_sweep_lag_seconds_bucket{le="60"}', values: 0+600x40 }
      - { series: 'nearhand_sweep_lag_seconds_bucket{le="+Inf"}', values: 0+600x40 }
    alert_rule_test:
      - { alertname: NearhandSweepLagging, eval_time: 10m, exp_alerts: [] }
      - alertname: NearhandSweepLagging
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: "Silent riders wait over 15 s to be swept" }

  - name: rejected fixes count, and superseded ones do not
    interval: 1m
    input_series:
      - { series: 'nearhand_fixes_total{outcome="applied"}', values: 0+1000x40 }
      - { series: 'nearhand_fixes_total{outcome="superseded"}', values: 0+500x40 }
      - { series: 'nearhand_fixes_total{outcome="rejected"}', values: 0x10 300+300x30 }
    alert_rule_test:
      - { alertname: NearhandFixesRefused, eval_time: 10m, exp_alerts: [] }
      - alertname: NearhandFixesRefused
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: "Over 5% of fixes are rejected or too old" }

  - name: the trail buffer overflows for a while
    interval: 1m
    input_series:
      - { series: nearhand_trail_dropped_bytes_total, values: 0x10 3000+3000x4 15000x15 }
    alert_rule_test:
      - { alertname: NearhandTrailsDropped, eval_time: 10m, exp_alerts: [] }
      - alertname: NearhandTrailsDropped
        eval_time: 13m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: "Positions are being left out of trails" }
      - { alertname: NearhandTrailsDropped, eval_time: 25m, exp_alerts: [] }
