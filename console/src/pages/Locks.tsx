import { api, at, type Schema } from "@/api/client";
import { Action } from "@/components/Action";
import { Empty } from "@/components/Empty";
import { Listing } from "@/components/Listing";
import { Page } from "@/components/Page";
import type { Column } from "@/components/Table";
import { Time } from "@/components/Values";
import { duration, number } from "@/text/format";

function Release({ name }: { name: string }) {
  return (
    <Action
      small
      danger
      audited
      label="Release"
      title={`Release the lock ${name}`}
      run={(form) =>
        api.POST("/v1/locks/{name}/force-release", { ...at({ name }), body: form.signature })
      }
      done="The lock was released"
    >
      Whoever holds it may still be working. The next holder gets a greater fencing token, which
      protects only what checks it.
    </Action>
  );
}

const COLUMNS: Column<Schema["Lock"]>[] = [
  { title: "Lock", kind: "prose", cell: (row) => row.name },
  { title: "Owner", kind: "prose", cell: (row) => row.owner },
  { title: "Granted", cell: (row) => <Time at={row.granted_at} /> },
  { title: "Time left", kind: "number", cell: (row) => duration(row.left_ms) },
  { title: "Fencing token", kind: "number", cell: (row) => row.token },
  { title: "Waiters", kind: "number", cell: (row) => number(row.waiters) },
  { title: "Actions", kind: "actions", cell: (row) => <Release name={row.name} /> },
];

export function Locks() {
  return (
    <Page title="Locks" about="Who holds what, and who is waiting.">
      <Listing
        path="/v1/locks"
        columns={COLUMNS}
        empty={
          <Empty title="No lock is held">
            A lock is listed from its grant until its release or expiry.
          </Empty>
        }
      />
    </Page>
  );
}
