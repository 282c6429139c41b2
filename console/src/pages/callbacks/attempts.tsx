import type { Schema } from "@/api/client";
import type { Column } from "@/components/Table";
import { State, Time } from "@/components/Values";
import { duration } from "@/text/format";

export const ATTEMPT_COLUMNS: Column<Schema["Attempt"]>[] = [
  { title: "Attempt", cell: (row) => row.attempt },
  { title: "Posted", cell: (row) => <Time at={row.started_at} /> },
  { title: "Outcome", cell: (row) => <State state={row.succeeded ? "succeeded" : "failed"} /> },
  { title: "Status", cell: (row) => row.status ?? "–" },
  { title: "Reply", kind: "rest", cell: (row) => <code title={row.reply}>{row.reply}</code> },
  { title: "Took", kind: "number", cell: (row) => duration(row.took_ms) },
];
