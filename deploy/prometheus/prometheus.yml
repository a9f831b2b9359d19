global:
  scrape_interval: 10s
  evaluation_interval: 10s

rule_files:
  - rules/*.yml

# The alerts and the dashboard rely on these two job names.
scrape_configs:
  - job_name: nearhand
    authorization:
      credentials_file: /run/nearhand/monitor-token
    static_configs:
      - targets: [nearhand:8080]

  - job_name: redis
    static_configs:
      - targets: [redis-exporter:9121]
