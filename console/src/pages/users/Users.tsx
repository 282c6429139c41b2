import { type Schema } from "@/api/client";
import { Empty } from "@/components/Empty";
import { Listing } from "@/components/Listing";
import { Page } from "@/components/Page";
import type { Column } from "@/components/Table";
import { Link, Time } from "@/components/Values";
import { number } from "@/text/format";
import { AddUser } from "./actions";

const COLUMNS: Column<Schema["User"]>[] = [
  { title: "User", cell: (row) => <Link to="users" name={row.name} /> },
  { title: "Rights", kind: "rest", cell: (row) => <code>{row.rights.join(", ")}</code> },
  { title: "Tokens", kind: "number", cell: (row) => number(row.tokens.length) },
  { title: "Secret set", cell: (row) => <Time at={row.secret_set_at} /> },
];

export function Users() {
  return (
    <Page title="Users" about="Who may do what, on every port." actions={<AddUser />}>
      <Listing
        path="/v1/users"
        columns={COLUMNS}
        empty={
          <Empty title="No users yet">
            Anyone who can reach this server may do anything. From the first user on, every request
            needs credentials.
          </Empty>
        }
      />
    </Page>
  );
}
