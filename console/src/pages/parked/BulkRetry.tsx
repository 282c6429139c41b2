import { Alert, Progress, TextInput } from "@mantine/core";
import { api, at, useLive, type Schema } from "@/api/client";
import { Action } from "@/components/Action";
import { Loaded } from "@/components/Loaded";
import { Panel } from "@/components/Page";
import { Table, type Column } from "@/components/Table";
import { State, Time } from "@/components/Values";
import { counted, number, rate, words } from "@/text/format";
import type { ParkedFilter } from "./reasons";

type Run = Schema["BulkRetry"];

const MOST_ENDED_SHOWN = 3;

function scopeOf({ topic, group, reason }: Pick<Run, "topic" | "group" | "reason">): string {
  const parts = [reason && words(reason), topic && `topic ${topic}`, group && `group ${group}`];
  return parts.filter(Boolean).join(", ") || "All that is parked";
}

function Preview({ filter }: { filter: ParkedFilter }) {
  const query = useLive("post", "/v1/parked-retries", { body: { ...filter, preview: true } });
  return (
    <Loaded query={query}>
      {({ total }) => (
        <Alert p="sm" role="status">
          This retries {counted(total, "entry", "entries")}: {scopeOf(filter)}.
        </Alert>
      )}
    </Loaded>
  );
}

export function RetryMany({ filter }: { filter: ParkedFilter }) {
  return (
    <Action
      primary
      audited
      label={Object.values(filter).some(Boolean) ? "Retry all that match" : "Retry all"}
      title="Retry parked entries"
      run={(form) =>
        api.POST("/v1/parked-retries", {
          body: { ...filter, per_second: form.number("per_second"), ...form.signature },
        })
      }
      done="The retry has begun"
    >
      <Preview filter={filter} />
      It runs in the server, and takes only what is parked now.
      <TextInput
        type="number"
        name="per_second"
        label="Entries a second"
        min={1}
        defaultValue={100}
      />
    </Action>
  );
}

function Stop({ id }: { id: string }) {
  return (
    <Action
      small
      label="Stop"
      title="Stop this retry"
      run={() => api.POST("/v1/parked-retries/{id}/stop", at({ id }))}
      done="The retry was stopped"
    >
      The entries that it has not reached stay parked.
    </Action>
  );
}

const COLUMNS: Column<Run>[] = [
  { title: "Started", cell: (run) => <Time at={run.started_at} /> },
  { title: "Of", cell: scopeOf },
  { title: "State", cell: (run) => <State state={run.state} /> },
  {
    title: "Progress",
    kind: "prose",
    cell: ({ retried, failed, gone, total, last_error }) => (
      <>
        {number(retried)} of {number(total)} retried
        {failed > 0 && `, ${number(failed)} failed: ${last_error ?? ""}`}
        <Progress
          size="xs"
          my={2}
          aria-label="Progress"
          value={total ? (100 * (retried + failed + gone)) / total : 100}
        />
      </>
    ),
  },
  { title: "Rate", kind: "number", cell: (run) => rate(run.per_second) },
  {
    title: "Actions",
    kind: "actions",
    cell: ({ id, state }) => id && state === "running" && <Stop id={id} />,
  },
];

const isRunning = (run: Run) => run.state === "running";

export function BulkRetries() {
  const { data = [] } = useLive(
    "get",
    "/v1/parked-retries",
    {},
    {
      refetchInterval: ({ state }) => (state.data?.some(isRunning) ? 1000 : 5000),
    },
  );
  const runs = data
    .toSorted((left, right) => right.started_at.localeCompare(left.started_at))
    .filter((run, index) => isRunning(run) || index < MOST_ENDED_SHOWN);
  if (runs.length === 0) return null;
  return (
    <Panel title="Bulk retries">
      <Table rows={runs} idOf={(run) => run.id ?? ""} columns={COLUMNS} empty={null} />
    </Panel>
  );
}
