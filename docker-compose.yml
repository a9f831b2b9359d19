# Secrets come from .env. docs/docker.md has the command that writes it.
name: nearhand

x-secret: &secret
  NEARHAND_SECRET: ${NEARHAND_SECRET:?put it in .env, as docs/docker.md shows}

x-locked-down: &locked-down
  read_only: true
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]

services:
  nearhand:
    <<: *locked-down
    build: .
    environment:
      <<: *secret
      NEARHAND_REDIS: redis://:${REDIS_PASSWORD:?put it in .env, as docs/docker.md shows}@redis:6379
      NEARHAND_DATABASE: postgres://nearhand:${POSTGRES_PASSWORD:?put it in .env, as docs/docker.md shows}@postgres:5432/nearhand
    ports: ["127.0.0.1:${NEARHAND_PORT:-8080}:8080"]
    depends_on:
      redis: { condition: service_healthy }
      postgres: { condition: service_healthy }
    # The service takes up to 10 s to finish its requests, which is just when Docker would kill it.
    stop_grace_period: 15s
    restart: unless-stopped

  redis:
    image: redis:8.8.0-alpine
    command:
      - redis-server
      - --requirepass
      - ${REDIS_PASSWORD:?}
      - --maxmemory
      - 512mb
      # One key holds a whole fleet's positions, so an eviction would take every rider at once.
      - --maxmemory-policy
      - noeviction
      - --appendonly
      - "yes"
      - --save
      - ""
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?}
    # Twice maxmemory: rewriting the AOF forks, and pings touch nearly every page meanwhile.
    mem_limit: 1g
    volumes: [redis:/data]
    healthcheck:
      # redis-cli succeeds even when the answer is an error, such as LOADING.
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 2s
      start_period: 30s
    stop_grace_period: 15s
    restart: unless-stopped

  postgres:
    image: postgres:17.6-alpine
    environment:
      POSTGRES_USER: nearhand
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      # Over TCP, since the image's first start runs a temporary server on the Unix socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, nearhand]
      interval: 2s
      start_period: 30s
    stop_grace_period: 15s
    restart: unless-stopped

  # Signs Prometheus a token at each start, so that Prometheus never holds the secret.
  monitor-token:
    <<: *locked-down
    profiles: [monitoring]
    build: .
    entrypoint: [sh, -c, nearhand token --role monitor --ttl 365d > "$$NEARHAND_DATA_DIR/monitor-token"]
    environment: *secret
    network_mode: none
    volumes: [monitor-token:/var/lib/nearhand]
    healthcheck: { disable: true }

  redis-exporter:
    <<: *locked-down
    profiles: [monitoring]
    image: oliver006/redis_exporter:v1.66.0
    environment:
      REDIS_ADDR: redis://redis:6379
      REDIS_PASSWORD: ${REDIS_PASSWORD:?}
    restart: unless-stopped

  prometheus:
    profiles: [monitoring]
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:${PROMETHEUS_PORT:-9090}:9090"]
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro
      - monitor-token:/run/nearhand:ro
      - prometheus:/prometheus
    depends_on:
      monitor-token: { condition: service_completed_successfully }
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, http://127.0.0.1:9090/-/ready]
      interval: 5s
      start_period: 30s
    restart: unless-stopped

  grafana:
    profiles: [monitoring]
    image: grafana/grafana:12.1.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?put it in .env, as docs/docker.md shows}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/nearhand.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
    ports: ["127.0.0.1:${GRAFANA_PORT:-3000}:3000"]
    volumes:
      - ./deploy/grafana/datasource.yml:/etc/grafana/provisioning/datasources/nearhand.yml:ro
      - ./deploy/grafana/provider.yml:/etc/grafana/provisioning/dashboards/nearhand.yml:ro
      - ./deploy/grafana/dashboard.json:/etc/grafana/dashboards/nearhand.json:ro
      - grafana:/var/lib/grafana
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, http://127.0.0.1:3000/api/health]
      interval: 5s
      start_period: 60s
    restart: unless-stopped

  k6:
    profiles: [loadtest]
    image: grafana/k6:1.2.3
    command: [run, city.js]
    working_dir: /loadtest
    environment:
      <<: *secret
      K6_NO_USAGE_REPORT: "true"
    # The scripts aim at loopback only.
    network_mode: service:nearhand
    volumes: [./loadtest:/loadtest:ro]
    depends_on:
      nearhand: { condition: service_healthy }

volumes:
  redis:
  postgres:
  monitor-token:
  prometheus:
  grafana:
