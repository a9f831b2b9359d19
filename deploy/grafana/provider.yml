apiVersion: 1
providers:
  - name: Nearhand
    type: file
    options:
      path: /etc/grafana/dashboards
