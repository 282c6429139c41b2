import { UnstyledButton } from "@mantine/core";
import { ArrowDownIcon } from "@primer/octicons-react";
import type { ReactNode } from "react";

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ReactNode;
  /** Only `prose` wraps. `rest` is cut to the room that the others leave. */
  kind?: "number" | "prose" | "rest" | "actions";
  /** The server's name for sorting by it. */
  sort?: string;
}

export interface TableProps<Row> {
  columns: Column<Row>[];
  rows: Row[];
  /** With it, a row keeps its buttons when rows above it come and go. */
  idOf?: (row: Row) => string;
  /** Stands in for a table with no rows. */
  empty: ReactNode;
  sorting?: { by: string; change: (by: string) => void };
}

function Heading<Row>({
  column,
  sorting,
}: { column: Column<Row> } & Pick<TableProps<Row>, "sorting">) {
  const { title, sort, kind } = column;
  if (kind === "actions") return <th aria-label={title} />;
  if (!sort || !sorting) return <th data-kind={kind}>{title}</th>;
  const direction = sort === "name" ? "ascending" : "descending";
  return (
    <th data-kind={kind} aria-sort={sorting.by === sort ? direction : undefined}>
      <UnstyledButton fz="inherit" fw="inherit" onClick={() => sorting.change(sort)}>
        {title} {sorting.by === sort && <ArrowDownIcon size={12} />}
      </UnstyledButton>
    </th>
  );
}

export function Table<Row>({ columns, rows, idOf, empty, sorting }: TableProps<Row>) {
  if (rows.length === 0) return empty;
  return (
    <div className="table">
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <Heading key={column.title} column={column} sorting={sorting} />
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={idOf?.(row) ?? index}>
              {columns.map(({ title, kind, cell }) => (
                <td key={title} data-kind={kind}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
