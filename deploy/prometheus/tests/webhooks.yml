rule_files: [../rules/webhooks.yml]

# Each series has a sample a minute.
tests:
  - name: a receiver is away for 20 minutes
    interval: 1m
    input_series:
      - { series: 'nearhand_webhook_backlog_age_seconds{instance="a"}', values: 0+60x20 0x10 }
    alert_rule_test:
      - { alertname: NearhandWebhookBacklog, eval_time: 8m, exp_alerts: [] }
      - alertname: NearhandWebhookBacklog
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: "An order event has waited over 10 minutes for a webhook's receiver" }
      - { alertname: NearhandWebhookBacklog, eval_time: 25m, exp_alerts: [] }
