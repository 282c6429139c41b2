# For `promtool test rules`. In each test, "bad" must fire and "good" must not.
rule_files: [alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="settle", instance="bad"}', values: 1 0 0 0}
      - {series: 'up{job="settle", instance="good"}', values: 1 1 1 0}
      - {series: 'up{job="other", instance="good"}', values: 0 0 0 0}
    alert_rule_test:
      - alertname: SettleDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: {job: settle, instance: bad, severity: critical}
            exp_annotations:
              summary: Settle at bad does not answer scrapes.
              description: Read its log, and check that the scraper's token still has the monitor right.

  - interval: 1m
    input_series:
      - {series: 'settle_alarm{kind="disk", severity="critical"}', values: 1 stale}
      - {series: 'settle_alarm{kind="lag", subject="billing", severity="warning"}', values: 1 stale}
    alert_rule_test:
      - alertname: SettleAlarm
        eval_time: 0m
        exp_alerts:
          - exp_labels: {kind: disk, severity: critical}
            exp_annotations:
              summary: Settle has raised the alarm disk.
              description: Run `settle alarms`, which says what to do.
          - exp_labels: {kind: lag, subject: billing, severity: warning}
            exp_annotations:
              summary: Settle has raised the alarm lag/billing.
              description: Run `settle alarms`, which says what to do.
      - alertname: SettleAlarm
        eval_time: 1m

  - interval: 1m
    input_series:
      - {series: 'settle_disk_free_bytes{instance="bad"}', values: 400-2x60}
      - {series: 'settle_disk_size_bytes{instance="bad"}', values: 1000x60}
      - {series: 'settle_disk_free_bytes{instance="good"}', values: 400-1x60}
      - {series: 'settle_disk_size_bytes{instance="good"}', values: 1000x60}
    alert_rule_test:
      - alertname: SettleDiskFilling
        eval_time: 1h
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations:
              summary: At this rate, the disk of bad is full within four hours.
              description: Run `settle topic list --sort bytes` and `settle group list --sort lag`.

  - interval: 1m
    input_series:
      - {series: 'settle_send_latency_seconds_bucket{instance="bad", le="0.2"}', values: 0+900x20}
      - {series: 'settle_send_latency_seconds_bucket{instance="bad", le="0.5"}', values: 0+1000x20}
      - {series: 'settle_send_latency_seconds_bucket{instance="bad", le="+Inf"}', values: 0+1000x20}
      - {series: 'settle_send_latency_seconds_bucket{instance="good", le="0.2"}', values: 0+995x20}
      - {series: 'settle_send_latency_seconds_bucket{instance="good", le="0.5"}', values: 0+1000x20}
      - {series: 'settle_send_latency_seconds_bucket{instance="good", le="+Inf"}', values: 0+1000x20}
    alert_rule_test:
      - alertname: SettleSlowSends
        eval_time: 15m
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations:
              summary: One send in a hundred takes over 250 ms to commit on bad.
              description: Check the disk's latency, and what else uses it.

  - interval: 1m
    input_series:
      - {series: 'settle_connections{instance="bad"}', values: 95x10}
      - {series: 'settle_connections_limit{instance="bad"}', values: 100x10}
      - {series: 'settle_connections{instance="good"}', values: 85x10}
      - {series: 'settle_connections_limit{instance="good"}', values: 100x10}
    alert_rule_test:
      - alertname: SettleConnectionsNearLimit
        eval_time: 10m
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations:
              summary: Settle at bad will soon refuse connections.
              description: Look for a client that leaks them, or raise --max-connections and `ulimit -n`.

  - interval: 1m
    input_series:
      - {series: 'settle_start_time_seconds{instance="bad"}', values: 1 2 3 4}
      - {series: 'settle_start_time_seconds{instance="good"}', values: 1 1 2 2}
    alert_rule_test:
      - alertname: SettleRestarting
        eval_time: 3m
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations:
              summary: Settle at bad keeps restarting.
              description: The last line of its log before each start says why it stopped.
