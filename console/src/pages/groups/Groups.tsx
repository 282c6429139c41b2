import { api, type Schema } from "@/api/client";
import { Catalog } from "@/components/Catalog";
import { Empty } from "@/components/Empty";
import { Page } from "@/components/Page";
import type { Column } from "@/components/Table";
import { Link, State } from "@/components/Values";
import { number, rate, words } from "@/text/format";
import { CreateGroup } from "./actions";

type Sort = "name" | "lag" | "members" | "out_per_second";

const COLUMNS: Column<Schema["GroupRow"]>[] = [
  {
    title: "Group",
    kind: "rest",
    sort: "name",
    cell: (row) => <Link to="groups" name={row.name} />,
  },
  { title: "State", cell: (row) => <State state={row.state} /> },
  { title: "Kind", cell: (row) => words(row.kind) },
  { title: "Topics", kind: "number", cell: (row) => number(row.topics) },
  { title: "Members", kind: "number", sort: "members", cell: (row) => number(row.members) },
  { title: "Lag", kind: "number", sort: "lag", cell: (row) => number(row.lag) },
  { title: "Out", kind: "number", sort: "out_per_second", cell: (row) => rate(row.out_per_second) },
];

export function Groups() {
  return (
    <Page title="Groups" about="Who reads, and how far behind they are." actions={<CreateGroup />}>
      <Catalog<Schema["GroupRow"], Sort>
        noun="groups"
        columns={COLUMNS}
        firstSort="lag"
        read={(query) => api.GET("/v1/groups", { params: { query } })}
        empty={
          <Empty title="No groups yet">
            The first consumer makes one, or you can create it here.
          </Empty>
        }
      />
    </Page>
  );
}
