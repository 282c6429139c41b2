import { useLive, type Schema } from "@/api/client";
import { Empty } from "@/components/Empty";
import { Page, Panel } from "@/components/Page";
import { CursorTable, useCursor } from "@/components/Paging";
import type { Column } from "@/components/Table";
import { Link, State } from "@/components/Values";
import { number } from "@/text/format";
import { AddCallback } from "./actions";

const COLUMNS: Column<Schema["Callback"]>[] = [
  { title: "Callback", cell: (row) => <Link to="callbacks" name={row.name} /> },
  { title: "State", cell: (row) => <State state={row.state} /> },
  { title: "Topic", cell: (row) => <Link to="topics" name={row.topic} /> },
  { title: "URL", kind: "rest", cell: (row) => <code>{row.url}</code> },
  { title: "Backlog", kind: "number", cell: (row) => number(row.backlog) },
];

export function Callbacks() {
  const cursor = useCursor();
  const query = useLive("get", "/v1/callbacks", { params: { query: cursor.query } });
  return (
    <Page
      title="Callbacks"
      about="Topics whose messages are posted to a URL."
      actions={<AddCallback />}
    >
      <Panel>
        <CursorTable
          query={query}
          cursor={cursor}
          idOf={(row) => row.name}
          columns={COLUMNS}
          empty={
            <Empty title="No callbacks yet">
              Add one, and your service gets a signed POST for each message, until it succeeds.
            </Empty>
          }
        />
      </Panel>
    </Page>
  );
}
