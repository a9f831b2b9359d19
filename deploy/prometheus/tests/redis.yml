rule_files: [../rules/redis.yml]

# Each series has a sample a minute.
tests:
  - name: Redis stops
    interval: 1m
    input_series:
      - { series: 'redis_up{instance="a"}', values: 1x10 0x30 }
    alert_rule_test:
      - { alertname: RedisDown, eval_time: 10m, exp_alerts: [] }
      - alertname: RedisDown
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: critical, instance: a }
            exp_annotations: { summary: "Redis, or its exporter, does not answer" }

  - name: the exporter stops
    interval: 1m
    input_series:
      - { series: 'up{job="redis"}', values: 1x10 0x30 }
    alert_rule_test:
      - { alertname: RedisDown, eval_time: 10m, exp_alerts: [] }
      - alertname: RedisDown
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: critical, job: redis }
            exp_annotations: { summary: "Redis, or its exporter, does not answer" }

  - name: a Redis with a limit fills up, beside one with none
    interval: 1m
    input_series:
      - { series: 'redis_memory_used_bytes{instance="a"}', values: 70x10 90x30 }
      - { series: 'redis_memory_max_bytes{instance="a"}', values: 100x40 }
      - { series: 'redis_memory_used_bytes{instance="b"}', values: 90x40 }
      - { series: 'redis_memory_max_bytes{instance="b"}', values: 0x40 }
    alert_rule_test:
      - { alertname: RedisMemoryHigh, eval_time: 10m, exp_alerts: [] }
      - alertname: RedisMemoryHigh
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: critical, instance: a }
            exp_annotations: { summary: "Redis uses over 80% of maxmemory" }

  - name: new evictions count, and old ones do not
    interval: 1m
    input_series:
      - { series: 'redis_evicted_keys_total{instance="a"}', values: 7x10 8+1x30 }
    alert_rule_test:
      - { alertname: RedisEvicting, eval_time: 10m, exp_alerts: [] }
      - alertname: RedisEvicting
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: warning, instance: a }
            exp_annotations: { summary: "Redis is evicting keys" }

  - name: connections pile up
    interval: 1m
    input_series:
      - { series: 'redis_connected_clients{instance="a"}', values: 50x10 9000x30 }
      - { series: 'redis_config_maxclients{instance="a"}', values: 10000x40 }
    alert_rule_test:
      - { alertname: RedisClientsHigh, eval_time: 10m, exp_alerts: [] }
      - alertname: RedisClientsHigh
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: warning, instance: a }
            exp_annotations: { summary: "Redis has over 80% of maxclients" }

  - name: connections are refused
    interval: 1m
    input_series:
      - { series: 'redis_rejected_connections_total{instance="a"}', values: 0x10 3+3x30 }
    alert_rule_test:
      - { alertname: RedisRejectingClients, eval_time: 10m, exp_alerts: [] }
      - alertname: RedisRejectingClients
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: critical, instance: a }
            exp_annotations: { summary: "Redis is turning connections away" }

  - name: steady errors count, and a short break does not
    interval: 1m
    input_series:
      - { series: 'nearhand_redis_errors_total{kind="timeout"}', values: 0x10 60+60x30 }
      - { series: 'nearhand_redis_errors_total{kind="io"}', values: 0x7 500x33 }
    alert_rule_test:
      - { alertname: NearhandRedisErrors, eval_time: 10m, exp_alerts: [] }
      - alertname: NearhandRedisErrors
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: critical, kind: timeout }
            exp_annotations: { summary: "Commands to Redis are failing (timeout)" }

  - name: round trips slow down
    interval: 1m
    input_series:
      - { series: 'nearhand_redis_seconds_bucket{le="0.005"}', values: 0+600x10 6000x30 }
      - { series: 'nearhand_redis_seconds_bucket{le="0.25"}', values: 0+600x40 }
      - { series: 'nearhand_redis_seconds_bucket{le="+Inf"}', values: 0+600x40 }
    alert_rule_test:
      - { alertname: NearhandRedisSlow, eval_time: 10m, exp_alerts: [] }
      - alertname: NearhandRedisSlow
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: "The p99 of round trips to Redis is over 50 ms" }
