groups:
  - name: webhooks
    rules:
      # By age, since a large backlog that drains is well and one event that is always refused is not.
      - alert: NearhandWebhookBacklog
        expr: max(nearhand_webhook_backlog_age_seconds) > 300
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: An order event has waited over 10 minutes for a webhook's receiver
