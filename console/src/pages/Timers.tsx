import { api, at, type Schema } from "@/api/client";
import { Action } from "@/components/Action";
import { Empty } from "@/components/Empty";
import { Listing } from "@/components/Listing";
import { Page } from "@/components/Page";
import type { Column } from "@/components/Table";
import { Link, MessageLink, nameOfMessage, Time } from "@/components/Values";
import { duration, words } from "@/text/format";

export function CancelTimer({ id, message }: { id: string; message: string }) {
  return (
    <Action
      small
      danger
      audited
      label="Cancel timer"
      title={`Cancel the timer of ${message}`}
      run={(form) => api.POST("/v1/timers/{id}/cancel", { ...at({ id }), body: form.signature })}
      done="The timer was cancelled"
    >
      Its message is never delivered. This cannot be undone.
    </Action>
  );
}

const COLUMNS: Column<Schema["Timer"]>[] = [
  { title: "Message", cell: (row) => <MessageLink {...row} id={row.message_id} /> },
  { title: "Kind", cell: (row) => words(row.kind) },
  { title: "Topic", cell: (row) => <Link to="topics" name={row.topic} /> },
  { title: "Group", cell: (row) => row.group },
  { title: "Due", cell: (row) => <Time at={row.due_at} /> },
  {
    title: "In",
    kind: "number",
    cell: (row) => duration(Math.max(Date.parse(row.due_at) - Date.now(), 0)),
  },
  {
    title: "Actions",
    kind: "actions",
    cell: (row) => row.kind === "delay" && <CancelTimer id={row.id} message={nameOfMessage(row)} />,
  },
];

export function Timers() {
  return (
    <Page title="Timers" about="Delays, retries and transaction checks, the soonest first.">
      <Listing
        path="/v1/timers"
        columns={COLUMNS}
        empty={
          <Empty title="No timers">
            A delayed message waits here until it is due, and so does a retry.
          </Empty>
        }
      />
    </Page>
  );
}
