import type { ReactNode } from "react";
import { useLive, type paths } from "@/api/client";
import type { Query } from "./Loaded";
import { Panel } from "./Page";
import { CursorTable, useCursor } from "./Paging";
import type { Column } from "./Table";

type Path = `/v1/${"audit" | "callbacks" | "locks" | "timers" | "transactions" | "users"}`;

type Row<P extends Path> = paths[P]["get"]["responses"][200]["content"]["application/json"][number];

/** One of the API's plain lists, a page at a time. */
export function Listing<P extends Path>(props: {
  path: P;
  columns: Column<Row<P>>[];
  empty: ReactNode;
}) {
  const cursor = useCursor();
  const path: Path = props.path;
  const query = useLive("get", path, { params: { query: cursor.query } }) as Query<Row<P>[]>;
  const idOf = (row: Row<Path>) => ("id" in row ? row.id : row.name);
  return (
    <Panel>
      <CursorTable {...props} query={query} cursor={cursor} idOf={idOf} />
    </Panel>
  );
}
