import { at, useLive, type Schema } from "@/api/client";
import { Empty } from "@/components/Empty";
import { Facts } from "@/components/Facts";
import { Loaded } from "@/components/Loaded";
import { Columns, Page, Panel } from "@/components/Page";
import { CursorTable, useCursor } from "@/components/Paging";
import type { Column } from "@/components/Table";
import { Link, State } from "@/components/Values";
import { href } from "@/shell/place";
import { counted, duration, number, yesNo } from "@/text/format";
import { ChangeCallback, PauseOrResume, RemoveCallback, RotateSecret } from "./actions";
import { ATTEMPT_COLUMNS } from "./attempts";

const COLUMNS: Column<Schema["Attempt"]>[] = [
  {
    title: "Message",
    cell: (row) => (
      <a href={href("messages", { q: row.message_id })}>
        <code>{row.message_id}</code>
      </a>
    ),
  },
  ...ATTEMPT_COLUMNS,
];

function Attempts({ name }: { name: string }) {
  const cursor = useCursor();
  const query = useLive("get", "/v1/callbacks/{name}/attempts", {
    params: { path: { name }, query: cursor.query },
  });
  return (
    <Panel title="Attempts">
      <CursorTable
        query={query}
        cursor={cursor}
        idOf={(row) => row.id}
        columns={COLUMNS}
        empty={<Empty title="Nothing has been posted" />}
      />
    </Panel>
  );
}

function Details({ callback }: { callback: Schema["Callback"] }) {
  return (
    <Columns>
      <Panel title="Delivery">
        <Facts
          facts={[
            ["Paused because", callback.paused_because],
            ["URL", <code>{callback.url}</code>],
            ["Topic", <Link to="topics" name={callback.topic} />],
            ["Filter", callback.filter && <code>{callback.filter}</code>],
            [
              "Backlog",
              <Link to="groups" name={callback.name}>
                {counted(callback.backlog, "message")}
              </Link>,
            ],
            [
              "Out of attempts",
              <a href={href("parked", { group: callback.name })}>See what is parked</a>,
            ],
            ["In order", yesNo(callback.ordered)],
          ]}
        />
      </Panel>
      <Panel title="Settings">
        <Facts
          facts={[
            ["Retries after", callback.retry_ms.map(duration).join(", ") || "Never"],
            ["Timeout", duration(callback.timeout_ms)],
            ["Posts at once", number(callback.concurrency)],
            ["As a form", yesNo(callback.form)],
            ["Expected reply", callback.expect_body && <code>{callback.expect_body}</code>],
          ]}
        />
      </Panel>
    </Columns>
  );
}

export function Callback({ name }: { name: string }) {
  const query = useLive("get", "/v1/callbacks/{name}", at({ name }));
  const actions = query.isSuccess && (
    <>
      <PauseOrResume callback={query.data} />
      <ChangeCallback callback={query.data} />
      <RotateSecret callback={query.data} />
      <RemoveCallback callback={query.data} />
    </>
  );
  return (
    <Page
      title={name}
      within="callbacks"
      badge={query.isSuccess && <State state={query.data.state} />}
      actions={actions}
    >
      <Loaded query={query}>
        {(callback) => (
          <>
            <Details callback={callback} />
            <Attempts name={name} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
