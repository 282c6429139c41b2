import { type Schema } from "@/api/client";
import { Empty } from "@/components/Empty";
import { Listing } from "@/components/Listing";
import { Page } from "@/components/Page";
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
  return (
    <Page
      title="Callbacks"
      about="Topics whose messages are posted to a URL."
      actions={<AddCallback />}
    >
      <Listing
        path="/v1/callbacks"
        columns={COLUMNS}
        empty={
          <Empty title="No callbacks yet">
            Add one, and your service gets a signed POST for each message, until it succeeds.
          </Empty>
        }
      />
    </Page>
  );
}
