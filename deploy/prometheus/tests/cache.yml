rule_files: [../rules/cache.yml]

# Each series has a sample a minute.
tests:
  - name: reads start to reach SQL
    interval: 1m
    input_series:
      - { series: 'nearhand_cache_reads_total{layer="memory"}', values: 0+1000x40 }
      - { series: 'nearhand_cache_reads_total{layer="origin"}', values: 0x10 1000+1000x30 }
    alert_rule_test:
      - { alertname: NearhandCacheHitRateLow, eval_time: 10m, exp_alerts: [] }
      - alertname: NearhandCacheHitRateLow
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: "The cache answers under 80% of reads" }

  - name: a quiet service may miss
    interval: 1m
    input_series:
      - { series: 'nearhand_cache_reads_total{layer="origin"}', values: 0+5x40 }
    alert_rule_test:
      - { alertname: NearhandCacheHitRateLow, eval_time: 30m, exp_alerts: [] }

  - name: one instance's samples differ
    interval: 1m
    input_series:
      - { series: 'nearhand_cache_divergence_ratio{instance="a"}', values: 0.01x10 0.05x30 }
      - { series: 'nearhand_cache_divergence_ratio{instance="b"}', values: 0.015x40 }
    alert_rule_test:
      - { alertname: NearhandCacheDiverging, eval_time: 10m, exp_alerts: [] }
      - alertname: NearhandCacheDiverging
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: "Cached entries differ from SQL" }

  - name: the circuit breaker stays open
    interval: 1m
    input_series:
      - { series: 'nearhand_cache_loads_total{outcome="loaded"}', values: 0+50x40 }
      - { series: 'nearhand_cache_loads_total{outcome="rejected"}', values: 0x10 5+5x30 }
    alert_rule_test:
      - { alertname: NearhandCacheLoadsFailing, eval_time: 10m, exp_alerts: [] }
      - alertname: NearhandCacheLoadsFailing
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: "The cache cannot load from SQL" }
