# Prometheus rules for Settle. They expect its scrape job to be named "settle".
groups:
  - name: settle
    rules:
      - alert: SettleDown
        expr: up{job="settle"} == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: Settle at {{ $labels.instance }} does not answer scrapes.
          description: Read its log, and check that the scraper's token still has the monitor right.

      # The server has already waited before raising one, and gives it its severity.
      - alert: SettleAlarm
        expr: settle_alarm == 1
        annotations:
          summary: Settle has raised the alarm {{ $labels.kind }}{{ with $labels.subject }}/{{ . }}{{ end }}.
          description: Run `settle alarms`, which says what to do.

      - alert: SettleDiskFilling
        expr: >-
          predict_linear(settle_disk_free_bytes[1h], 4 * 3600) < 0
          and settle_disk_free_bytes < settle_disk_size_bytes / 2
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: At this rate, the disk of {{ $labels.instance }} is full within four hours.
          description: Run `settle topic list --sort bytes` and `settle group list --sort lag`.

      - alert: SettleSlowSends
        expr: histogram_quantile(0.99, rate(settle_send_latency_seconds_bucket[5m])) > 0.25
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: One send in a hundred takes over 250 ms to commit on {{ $labels.instance }}.
          description: Check the disk's latency, and what else uses it.

      - alert: SettleConnectionsNearLimit
        expr: settle_connections > 0.9 * settle_connections_limit
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Settle at {{ $labels.instance }} will soon refuse connections.
          description: Look for a client that leaks them, or raise --max-connections and `ulimit -n`.

      - alert: SettleRestarting
        expr: changes(settle_start_time_seconds[30m]) >= 3
        labels:
          severity: warning
        annotations:
          summary: Settle at {{ $labels.instance }} keeps restarting.
          description: The last line of its log before each start says why it stopped.
