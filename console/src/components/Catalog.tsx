import { Text, TextInput } from "@mantine/core";
import { SearchIcon } from "@primer/octicons-react";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { refine, usePlace } from "@/shell/place";
import { counted } from "@/text/format";
import { Empty } from "./Empty";
import { Loaded } from "./Loaded";
import { Panel } from "./Page";
import { CountedPager, PAGE_ROWS } from "./Paging";
import { Table, type Column } from "./Table";

interface Props<Row, Sort> {
  /** A plural that ends in "s". */
  noun: string;
  columns: Column<Row>[];
  firstSort: Sort;
  read: (query: {
    search?: string;
    sort: Sort;
    skip: number;
    limit: number;
  }) => Promise<{ data?: Row[]; response: Response }>;
  empty: ReactNode;
  tools?: ReactNode;
}

/** A list that the server searches, sorts and counts, so that its length does not matter. */
export function Catalog<Row, Sort extends string>(props: Props<Row, Sort>) {
  const { parameters } = usePlace();
  const { search } = parameters;
  const sort = (parameters.sort ?? props.firstSort) as Sort;
  const page = Number(parameters.page ?? 0);
  const query = useQuery({
    queryKey: [props.noun, parameters],
    queryFn: async () => {
      const wanted = { search, sort, skip: page * PAGE_ROWS, limit: PAGE_ROWS };
      const { data = [], response } = await props.read(wanted);
      return { rows: data, total: Number(response.headers.get("X-Total-Count")) };
    },
    placeholderData: keepPreviousData,
  });
  const finder = (
    <TextInput
      size="xs"
      w={280}

      aria-label={`Filter ${props.noun}`}
      placeholder={`Filter ${props.noun}`}
      leftSection={<SearchIcon size={14} />}
      value={search ?? ""}
      onChange={(event) => refine({ search: event.target.value, page: undefined })}
    />
  );
  return (
    <Panel
      tools={
        <>
          {finder}
          <Text size="xs" c="dimmed" mr="auto">
            {query.data && counted(query.data.total, props.noun.slice(0, -1))}
          </Text>
          {props.tools}
        </>
      }
    >
      <Loaded query={query}>
        {({ rows, total }) => (
          <>
            <Table
              columns={props.columns}
              rows={rows}
              sorting={{ by: sort, change: (by) => refine({ sort: by, page: undefined }) }}
              empty={search || page > 0 ? <Empty title={`No ${props.noun} match`} /> : props.empty}
            />
            <CountedPager page={page} total={total} turn={(to) => refine({ page: String(to) })} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}
