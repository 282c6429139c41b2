import { Button } from "@mantine/core";
import { useState } from "react";
import { number } from "@/text/format";
import { Empty } from "./Empty";
import { Loaded, type Query } from "./Loaded";
import { Table, type TableProps } from "./Table";

export const PAGE_ROWS = 25;

/** Each handler is missing if there is no such page. */
export function Pager(props: { label: string; previous?: () => void; next?: () => void }) {
  if (!props.previous && !props.next) return null;
  return (
    <div className="pager">
      <span>{props.label}</span>
      <Button variant="default" size="xs" disabled={!props.previous} onClick={props.previous}>
        Previous
      </Button>
      <Button variant="default" size="xs" disabled={!props.next} onClick={props.next}>
        Next
      </Button>
    </div>
  );
}

/** For a list whose length is known. Pages count from 0. */
export function CountedPager(props: { page: number; total: number; turn: (page: number) => void }) {
  const { page, total, turn } = props;
  const end = Math.min((page + 1) * PAGE_ROWS, total);
  return (
    <Pager
      label={`${number(Math.min(page * PAGE_ROWS + 1, end))}–${number(end)} of ${number(total)}`}
      previous={page > 0 ? () => turn(page - 1) : undefined}
      next={end < total ? () => turn(page + 1) : undefined}
    />
  );
}

/** A table of rows that have all been read. */
export function LongTable<Row>(props: TableProps<Row>) {
  const [wanted, turn] = useState(0);
  const total = props.rows.length;
  const page = wanted * PAGE_ROWS < total ? wanted : 0;
  return (
    <>
      <Table {...props} rows={props.rows.slice(page * PAGE_ROWS, (page + 1) * PAGE_ROWS)} />
      <CountedPager page={page} total={total} turn={turn} />
    </>
  );
}

/** The way through a list that the server gives a page at a time. A new `scope` starts it again. */
export function useCursor(scope: unknown = null) {
  const key = JSON.stringify(scope);
  const [state, setState] = useState({ key, trail: [] as string[] });
  const trail = state.key === key ? state.trail : [];
  return {
    /** The row too many tells that there is another page. */
    query: { after: trail.at(-1), limit: PAGE_ROWS + 1 },
    pager: (next: string | undefined) => ({
      label: `Page ${trail.length + 1}`,
      previous: trail.length > 0 ? () => setState({ key, trail: trail.slice(0, -1) }) : undefined,
      next: next === undefined ? undefined : () => setState({ key, trail: [...trail, next] }),
    }),
  };
}

interface CursorTableProps<Row> extends Omit<TableProps<Row>, "rows"> {
  query: Query<Row[]>;
  cursor: ReturnType<typeof useCursor>;
  idOf: (row: Row) => string;
}

export function CursorTable<Row>({ query, cursor, idOf, columns, empty }: CursorTableProps<Row>) {
  return (
    <Loaded query={query}>
      {(rows) => {
        const last = rows.length > PAGE_ROWS ? rows[PAGE_ROWS - 1] : undefined;
        return (
          <>
            <Table
              idOf={idOf}
              columns={columns}
              rows={rows.slice(0, PAGE_ROWS)}
              empty={cursor.query.after === undefined ? empty : <Empty title="There are no more" />}
            />
            <Pager {...cursor.pager(last && idOf(last))} />
          </>
        );
      }}
    </Loaded>
  );
}
