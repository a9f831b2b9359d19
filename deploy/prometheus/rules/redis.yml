groups:
  - name: redis
    rules:
      - alert: RedisDown
        expr: redis_up == 0 or up{job="redis"} == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: Redis, or its exporter, does not answer

      # A maxmemory of 0 means no limit.
      - alert: RedisMemoryHigh
        expr: redis_memory_used_bytes / (redis_memory_max_bytes > 0) > 0.8
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Redis uses over 80% of maxmemory

      - alert: RedisEvicting
        expr: increase(redis_evicted_keys_total[5m]) > 0
        labels: { severity: warning }
        annotations:
          summary: Redis is evicting keys

      - alert: RedisClientsHigh
        expr: redis_connected_clients / redis_config_maxclients > 0.8
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Redis has over 80% of maxclients

      - alert: RedisRejectingClients
        expr: increase(redis_rejected_connections_total[5m]) > 0
        labels: { severity: critical }
        annotations:
          summary: Redis is turning connections away

      - alert: NearhandRedisErrors
        expr: sum by (kind) (rate(nearhand_redis_errors_total[2m])) > 0.1
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: Commands to Redis are failing ({{ $labels.kind }})

      - alert: NearhandRedisSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(nearhand_redis_seconds_bucket[5m]))) > 0.05
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The p99 of round trips to Redis is over 50 ms
