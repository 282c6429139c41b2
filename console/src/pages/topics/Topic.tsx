import { Button } from "@mantine/core";
import { at, useLive, type Schema } from "@/api/client";
import { useSession } from "@/api/session";
import { attributesFact } from "@/components/Attributes";
import { Empty } from "@/components/Empty";
import { Facts, Figures } from "@/components/Facts";
import { Loaded } from "@/components/Loaded";
import { Columns, Page, Panel } from "@/components/Page";
import { LongTable } from "@/components/Paging";
import { Link, Time } from "@/components/Values";
import { SendMessage } from "@/pages/messages/SendMessage";
import { href } from "@/shell/place";
import { bytes, counted, duration, number, rate } from "@/text/format";
import { ChangeTopic, DeleteTopic } from "./actions";

function Details({ topic }: { topic: Schema["Topic"] }) {
  const use = (allowed: boolean, queues: number) =>
    allowed ? counted(queues, "queue") : "Turned off";
  return (
    <>
      <Figures
        figures={[
          ["Messages", number(topic.messages)],
          ["Size", bytes(topic.bytes)],
          ["In", rate(topic.in_per_second)],
          ["Groups", number(topic.groups)],
        ]}
      />
      <Columns>
        <Panel title="Read by">
          <LongTable
            rows={topic.readers}
            columns={[
              {
                title: "Group",
                kind: "rest",
                cell: (row) => <Link to="groups" name={row.group} />,
              },
              { title: "Members", kind: "number", cell: (row) => number(row.members) },
              { title: "Lag", kind: "number", cell: (row) => number(row.lag) },
            ]}
            empty={<Empty title="No group reads this topic" />}
          />
        </Panel>
        <Panel title="Settings">
          <Facts
            facts={[
              ["Reading", use(topic.readable, topic.read_queues)],
              ["Writing", use(topic.writable, topic.write_queues)],
              ["Kept for", duration(topic.retention_ms)],
              attributesFact(topic.attributes),
            ]}
          />
        </Panel>
      </Columns>
      <Panel title="Queues">
        <LongTable
          rows={topic.ranges}
          columns={[
            { title: "Queue", cell: (row) => row.queue },
            { title: "Oldest", cell: (row) => <Time at={row.oldest_at} /> },
            { title: "Newest", cell: (row) => <Time at={row.newest_at} /> },
            { title: "First offset", kind: "number", cell: (row) => number(row.begin) },
            { title: "Next offset", kind: "number", cell: (row) => number(row.end) },
            { title: "Messages", kind: "number", cell: (row) => number(row.messages) },
            { title: "Size", kind: "number", cell: (row) => bytes(row.bytes) },
          ]}
          empty={<Empty title="It has no queues" />}
        />
      </Panel>
    </>
  );
}

export function Topic({ name }: { name: string }) {
  const query = useLive("get", "/v1/topics/{topic}", at({ topic: name }));
  const { admin } = useSession();
  const actions = query.isSuccess && admin && (
    <>
      <Button component="a" size="xs" href={href("messages", { topic: name })}>
        Browse messages
      </Button>
      <SendMessage topic={name} />
      <ChangeTopic topic={query.data} />
      <DeleteTopic topic={query.data} />
    </>
  );
  return (
    <Page title={name} within="topics" actions={actions}>
      <Loaded query={query}>{(topic) => <Details topic={topic} />}</Loaded>
    </Page>
  );
}
