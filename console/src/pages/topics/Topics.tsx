import { Switch } from "@mantine/core";
import { api, type Schema } from "@/api/client";
import { Catalog } from "@/components/Catalog";
import { Empty } from "@/components/Empty";
import { Page } from "@/components/Page";
import type { Column } from "@/components/Table";
import { Link } from "@/components/Values";
import { refine, usePlace } from "@/shell/place";
import { bytes, number, rate } from "@/text/format";
import { CreateTopic } from "./actions";

type Sort = "name" | "messages" | "bytes" | "in_per_second" | "groups";

const COLUMNS: Column<Schema["TopicRow"]>[] = [
  {
    title: "Topic",
    kind: "rest",
    sort: "name",
    cell: (row) => <Link to="topics" name={row.name} />,
  },
  { title: "Queues", kind: "number", cell: (row) => number(row.queues) },
  { title: "Groups", kind: "number", sort: "groups", cell: (row) => number(row.groups) },
  { title: "Messages", kind: "number", sort: "messages", cell: (row) => number(row.messages) },
  { title: "Size", kind: "number", sort: "bytes", cell: (row) => bytes(row.bytes) },
  { title: "In", kind: "number", sort: "in_per_second", cell: (row) => rate(row.in_per_second) },
];

export function Topics() {
  const kind = usePlace().parameters.kind ? "all" : undefined;
  return (
    <Page title="Topics" about="Where messages are sent, and kept." actions={<CreateTopic />}>
      <Catalog<Schema["TopicRow"], Sort>
        noun="topics"
        columns={COLUMNS}
        firstSort="name"
        read={(query) => api.GET("/v1/topics", { params: { query: { ...query, kind } } })}
        tools={
          <Switch
            size="xs"
            label="Retry and dead-letter topics"
            checked={kind !== undefined}
            onChange={() => refine({ kind: kind ? undefined : "all", page: undefined })}
          />
        }
        empty={
          <Empty title="No topics yet">The first send makes one, or you can create it here.</Empty>
        }
      />
    </Page>
  );
}
