import { type Schema } from "@/api/client";
import { Empty } from "@/components/Empty";
import { Listing } from "@/components/Listing";
import { Page } from "@/components/Page";
import type { Column } from "@/components/Table";
import { Time } from "@/components/Values";
import { words } from "@/text/format";

const COLUMNS: Column<Schema["Audit"]>[] = [
  { title: "When", cell: (row) => <Time at={row.at} /> },
  { title: "Who", cell: (row) => row.actor },
  { title: "Action", cell: (row) => words(row.action) },
  { title: "Subject", cell: (row) => row.subject },
  {
    title: "Detail",
    kind: "prose",
    cell: ({ detail, parked }) =>
      detail ?? (parked && `${words(parked.reason)}: ${parked.topic}, ${parked.group}`),
  },
  { title: "Note", kind: "prose", cell: (row) => row.note },
];

export function Audit() {
  return (
    <Page
      title="Audit trail"
      about="Who changed, moved, retried or decided what, the oldest first."
    >
      <Listing
        path="/v1/audit"
        columns={COLUMNS}
        empty={
          <Empty title="Nothing yet">
            What operators do here and on the command line is recorded, with their notes.
          </Empty>
        }
      />
    </Page>
  );
}
