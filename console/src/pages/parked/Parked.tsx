import { NativeSelect, TextInput } from "@mantine/core";
import { keepPreviousData } from "@tanstack/react-query";
import { useLive, type Schema } from "@/api/client";
import { Empty } from "@/components/Empty";
import { Page, Panel } from "@/components/Page";
import { CursorTable, useCursor } from "@/components/Paging";
import type { Column } from "@/components/Table";
import { Link, Time } from "@/components/Values";
import { refine, usePlace } from "@/shell/place";
import { words } from "@/text/format";
import { BulkRetries, RetryMany } from "./BulkRetry";
import { RetryEntry } from "./ParkedEntry";
import { RETRYING, type ParkedFilter } from "./reasons";

const COLUMNS: Column<Schema["Parked"]>[] = [
  {
    title: "Reason",
    cell: (row) => (
      <Link to="parked" name={row.id}>
        {words(row.reason)}
      </Link>
    ),
  },
  { title: "Parked", cell: (row) => <Time at={row.parked_at} /> },
  { title: "Topic", cell: (row) => row.topic },
  { title: "Group", cell: (row) => row.group },
  { title: "Detail", kind: "rest", cell: (row) => <span title={row.detail}>{row.detail}</span> },
  { title: "Actions", kind: "actions", cell: (row) => <RetryEntry small entry={row} /> },
];

function Filters({ filter }: { filter: ParkedFilter }) {
  const reasons = Object.keys(RETRYING).map((value) => ({ value, label: words(value) }));
  return (
    <>
      {(["topic", "group"] as const).map((name) => (
        <TextInput
          key={name}
          size="xs"
          aria-label={words(name)}
          placeholder={`Any ${name}`}
          value={filter[name] ?? ""}
          onChange={(event) => refine({ [name]: event.target.value })}
        />
      ))}
      <NativeSelect
        size="xs"
        aria-label="Reason"
        data={[{ value: "", label: "Any reason" }, ...reasons]}
        value={filter.reason ?? ""}
        onChange={(event) => refine({ reason: event.target.value })}
      />
    </>
  );
}

export function Parked() {
  const { topic, group, reason } = usePlace().parameters;
  const filter = { topic, group, reason } as ParkedFilter;
  const cursor = useCursor(filter);
  const query = useLive(
    "get",
    "/v1/parked",
    { params: { query: { ...filter, ...cursor.query } } },
    { placeholderData: keepPreviousData },
  );
  return (
    <Page
      title="Parked"
      about="What needs a person. It is kept, past retention, until one deals with it."
      actions={query.data?.[0] && <RetryMany filter={filter} />}
    >
      <BulkRetries />
      <Panel tools={<Filters filter={filter} />}>
        <CursorTable
          query={query}
          cursor={cursor}
          idOf={(row) => row.id}
          columns={COLUMNS}
          empty={
            (topic ?? group ?? reason) ? (
              <Empty title="No parked entry matches">A name must be given in full.</Empty>
            ) : (
              <Empty title="Nothing is parked">
                A message that runs out of retries would wait here, as would an undecided
                transaction or an outbox row that cannot be sent.
              </Empty>
            )
          }
        />
      </Panel>
    </Page>
  );
}
