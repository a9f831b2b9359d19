groups:
  - name: cache
    rules:
      # A quiet service misses often and harms nothing.
      - alert: NearhandCacheHitRateLow
        expr: |
          sum(rate(nearhand_cache_reads_total{layer=~"origin|bypass"}[5m]))
            / sum(rate(nearhand_cache_reads_total[5m])) > 0.2
            and sum(rate(nearhand_cache_reads_total[5m])) > 10
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The cache answers under 80% of reads

      - alert: NearhandCacheDiverging
        expr: max(nearhand_cache_divergence_ratio) > 0.02
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Cached entries differ from SQL

      - alert: NearhandCacheLoadsFailing
        expr: sum(rate(nearhand_cache_loads_total{outcome=~"failed|rejected"}[2m])) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The cache cannot load from SQL
