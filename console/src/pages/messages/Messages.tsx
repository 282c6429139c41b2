import { Button, Group, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { useLive, type Schema } from "@/api/client";
import { Empty } from "@/components/Empty";
import { onSubmit } from "@/components/Entries";
import { Loaded } from "@/components/Loaded";
import { Page, Panel } from "@/components/Page";
import { Pager, PAGE_ROWS, useCursor } from "@/components/Paging";
import { Table, type Column } from "@/components/Table";
import { TopicInput } from "@/components/TopicInput";
import { Link, MessageLink, Time } from "@/components/Values";
import { When } from "@/components/When";
import { usePlace, type Parameters } from "@/shell/place";
import { bytes } from "@/text/format";
import { findMessages } from "./findMessages";
import { placeOf } from "./placeOf";
import { SendMessage } from "./SendMessage";

const COLUMNS: Column<Schema["MessageRow"]>[] = [
  { title: "Key, or id", cell: (row) => <MessageLink {...row} /> },
  { title: "Stored", cell: (row) => <Time at={row.stored_at} /> },
  { title: "Topic", cell: (row) => <Link to="topics" name={row.topic} /> },
  { title: "Place", cell: placeOf },
  { title: "Tag", cell: (row) => row.tag },
  {
    title: "Body",
    kind: "rest",
    cell: ({ preview }) => (
      <Text component="code" size="xs" c="dimmed">
        {preview ?? "Not text"}
      </Text>
    ),
  },
  { title: "Size", kind: "number", cell: (row) => bytes(row.bytes) },
];

function SearchForm({ given }: { given: Parameters }) {
  const [from, setFrom] = useState(given.from ?? "oldest");
  const [to, setTo] = useState(given.to ?? "");
  const search = onSubmit((form) => {
    const [q, topic, filter] = ["q", "topic", "filter"].map((name) => form.optional(name));
    findMessages({ q, topic, filter, from, to });
  });
  return (
    <form onSubmit={search}>
      <Group p="md" gap="xs" align="end">
        <TextInput name="q" label="Key or id" flex="2 1 10rem" defaultValue={given.q} />
        <TopicInput placeholder="Any" flex="2 1 9rem" defaultValue={given.topic} />
        <TextInput
          name="filter"
          label="Filter"
          placeholder="Tags, or SQL92"
          flex="1 1 8rem"
          defaultValue={given.filter}
        />
        <When label="From" value={from} onChange={setFrom} ends={{ oldest: "The start" }} />
        <When label="To" value={to} onChange={setTo} ends={{ "": "Now" }} />
        <Button type="submit">Search</Button>
      </Group>
    </form>
  );
}

function Results({ given: { q, topic, filter, from, to } }: { given: Parameters }) {
  const cursor = useCursor();
  const order = q || (topic && (from ?? "oldest") === "oldest") ? "newest" : "oldest";
  const query = useLive(
    "get",
    "/v1/messages",
    { params: { query: { q, topic, filter, from, to, order, ...cursor.query, limit: PAGE_ROWS } } },
    // A search can read much of the log, and rows that move are hard to click.
    { refetchInterval: false, refetchOnWindowFocus: false },
  );
  const refresh = (
    <Button variant="subtle" size="compact-xs" onClick={() => void query.refetch()}>
      Refresh
    </Button>
  );
  return (
    <Panel title={order === "newest" ? "Newest first" : "Oldest first"} tools={refresh}>
      <Loaded query={query}>
        {({ messages, more, next }) => (
          <>
            <Table
              rows={messages}
              columns={COLUMNS}
              empty={
                more ? (
                  <Empty title="None in this part of the log">The next page searches on.</Empty>
                ) : (
                  <Empty title="No messages found">
                    A key or an id must match in full. A message can be found for as long as it is
                    kept.
                  </Empty>
                )
              }
            />
            <Pager {...cursor.pager(more ? next : undefined)} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}

export function Messages() {
  const { parameters } = usePlace();
  const search = JSON.stringify(parameters);
  return (
    <Page
      title="Messages"
      about="Find one by its key, its id or its time. Looking consumes nothing."
      actions={<SendMessage topic={parameters.topic} />}
    >
      <Panel>
        <SearchForm key={search} given={parameters} />
      </Panel>
      {Object.keys(parameters).length > 0 ? (
        <Results key={search} given={parameters} />
      ) : (
        <Panel>
          <Empty title="Where is your message?">
            Give its key, such as an order's number, or its id. Or choose a topic and a time, and
            browse.
          </Empty>
        </Panel>
      )}
    </Page>
  );
}
