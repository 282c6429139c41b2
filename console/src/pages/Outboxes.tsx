import { Text } from "@mantine/core";
import { useLive, type Schema } from "@/api/client";
import { Empty } from "@/components/Empty";
import { Loaded } from "@/components/Loaded";
import { Page, Panel } from "@/components/Page";
import { LongTable } from "@/components/Paging";
import { Table, type Column } from "@/components/Table";
import { Link, Prose, State } from "@/components/Values";
import { href } from "@/shell/place";
import { duration, number } from "@/text/format";

const COLUMNS: Column<Schema["Source"]>[] = [
  { title: "Source", cell: (row) => row.name },
  {
    title: "State",
    cell: (row) => (
      <State state={row.error ? "failing" : row.connected ? "connected" : "connecting"} />
    ),
  },
  {
    title: "Database",
    kind: "prose",
    cell: (row) => (
      <>
        <code>{row.database}</code>
        <Text size="xs" c="var(--mantine-color-red-light-color)">
          {row.error}
        </Text>
      </>
    ),
  },
  {
    title: "Oldest waiting row",
    kind: "number",
    cell: ({ oldest_pending_ms: age }) => (age === undefined ? "–" : duration(age)),
  },
  { title: "Sent since start", kind: "number", cell: (row) => number(row.sent) },
  {
    title: "Parked",
    kind: "number",
    cell: (row) =>
      row.parked && <a href={href("parked", { group: row.name })}>{number(row.parked)}</a>,
  },
];

const NONE = (
  <Empty title="No outbox sources">
    <Prose text="Settle relays rows from PostgreSQL, MySQL or SQLite once it is started with `--outbox NAME=URL`." />
  </Empty>
);

export function Outboxes() {
  const query = useLive("get", "/v1/outboxes");
  return (
    <Page title="Outboxes" about="Database tables whose rows become messages.">
      <Loaded query={query}>
        {({ sources, topics_without_group: unread }) => (
          <>
            <Panel>
              <Table rows={sources} columns={COLUMNS} empty={NONE} />
            </Panel>
            {unread.length > 0 && (
              <Panel title="Topics that keep their rows until some group reads them">
                <LongTable
                  rows={unread}
                  columns={[{ title: "Topic", cell: (name) => <Link to="topics" name={name} /> }]}
                  empty={null}
                />
              </Panel>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}
