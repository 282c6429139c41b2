import { Group, SegmentedControl, Text } from "@mantine/core";
import { keepPreviousData } from "@tanstack/react-query";
import { useLive, type Schema } from "@/api/client";
import { Chart, type Drawing } from "@/components/Chart";
import { Columns } from "@/components/Page";
import { refine, usePlace } from "@/shell/place";
import { bytes, compact, duration } from "@/text/format";

const [BLUE, GREEN, ORANGE] = ["#4c6ef5", "#12b886", "#fd7e14"];

const DRAWINGS: Drawing<Schema["HistoryPoint"]>[] = [
  {
    title: "Rates",
    format: (value) => `${compact(value)}/s`,
    least: 4,
    lines: [
      { label: "In", colour: BLUE, value: (point) => point.in_per_second },
      { label: "Out", colour: GREEN, value: (point) => point.out_per_second },
    ],
  },
  {
    title: "Send latency",
    format: duration,
    least: 2,
    lines: [
      { label: "Median", colour: BLUE, value: (point) => point.send_p50_ms },
      { label: "p99", colour: ORANGE, value: (point) => point.send_p99_ms },
    ],
  },
  {
    title: "Lag",
    format: compact,
    least: 4,
    lines: [{ label: "Messages", colour: ORANGE, value: (point) => point.lag }],
  },
  {
    title: "Disk",
    format: bytes,
    least: 1024,
    steps: Array.from({ length: 60 }, (_, power) => 2 ** power),
    lines: [
      { label: "Used", colour: BLUE, value: (at) => at.disk_total_bytes - at.disk_free_bytes },
      { label: "Free", colour: GREEN, value: (point) => point.disk_free_bytes },
    ],
  },
];

const NONE: Schema["HistoryPoint"][] = [];

export function Charts() {
  const minutes = usePlace().parameters.minutes ?? "15";
  const query = useLive(
    "get",
    "/v1/history",
    { params: { query: { last_ms: Number(minutes) * 60_000 } } },
    { placeholderData: keepPreviousData },
  );
  return (
    <>
      <Group justify="space-between" mb={-6} aria-busy={query.isPending || undefined}>
        <Text size="sm" fw={600}>
          Activity
        </Text>
        <SegmentedControl
          size="xs"
          value={minutes}
          onChange={(value) => refine({ minutes: value })}
          data={["5", "15", "60"].map((value) => ({
            value,
            label: duration(Number(value) * 60_000),
          }))}
        />
      </Group>
      {[DRAWINGS.slice(0, 2), DRAWINGS.slice(2)].map((pair, index) => (
        <Columns key={index}>
          {pair.map((drawing) => (
            <Chart key={drawing.title} drawing={drawing} points={query.data?.points ?? NONE} />
          ))}
        </Columns>
      ))}
    </>
  );
}
