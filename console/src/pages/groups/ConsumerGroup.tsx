import { Progress } from "@mantine/core";
import { at, useLive, type Schema } from "@/api/client";
import { attributesFact } from "@/components/Attributes";
import { Empty } from "@/components/Empty";
import { Facts, Figures } from "@/components/Facts";
import { Loaded } from "@/components/Loaded";
import { Columns, Page, Panel } from "@/components/Page";
import { LongTable } from "@/components/Paging";
import type { Column } from "@/components/Table";
import { Link, State } from "@/components/Values";
import { duration, number, rate, words, yesNo } from "@/text/format";
import { ChangeGroup, DeleteGroup } from "./actions";
import { Diagnosis } from "./Diagnosis";
import { ReleaseHold } from "./ReleaseHold";
import { Seek } from "./Seek";

type Group = Schema["Group"];

const queueColumns = ({ lag }: Group): Column<Group["queues"][number]>[] => [
  {
    title: "Topic",
    cell: (row) => (row.retries ? row.topic : <Link to="topics" name={row.topic} />),
  },
  { title: "Queue", cell: ({ queue, holder }) => (holder ? `${queue}, held by ${holder}` : queue) },
  {
    title: "Share of the lag",
    kind: "rest",
    cell: (row) => (
      <Progress
        size="sm"
        color="orange"
        aria-label="Share of the lag"
        value={(100 * row.lag) / Math.max(lag, 1)}
      />
    ),
  },
  { title: "Offset", kind: "number", cell: (row) => number(row.offset) },
  { title: "End", kind: "number", cell: (row) => number(row.end) },
  { title: "In flight", kind: "number", cell: (row) => number(row.in_flight) },
  { title: "Lag", kind: "number", cell: (row) => number(row.lag) },
  {
    title: "Lag in time",
    kind: "number",
    cell: (row) => (row.lag > 0 ? duration(row.lag_ms) : "–"),
  },
];

const MEMBER_COLUMNS: Column<Group["clients"][number]>[] = [
  { title: "Client", kind: "prose", cell: (row) => row.client_id },
  { title: "Address", cell: (row) => row.address },
  { title: "Type", cell: (row) => words(row.type) },
  {
    title: "Subscribes to",
    kind: "prose",
    cell: (row) =>
      row.subscriptions.map(({ topic, filter }) => (
        <div key={topic}>
          {topic} <code>{filter}</code>
        </div>
      )),
  },
];

function Details({ group }: { group: Group }) {
  const { name, queues, queue_count } = group;
  const cut = queue_count > queues.length;
  return (
    <>
      <Figures
        figures={[
          ["Lag", number(group.lag)],
          ["Lag in time", group.lag > 0 ? duration(group.lag_ms) : "–"],
          ["Out", rate(group.out_per_second)],
          ["Members", number(group.members)],
        ]}
      />
      <Panel
        title="Lag by queue"
        tools={cut && `The ${number(queues.length)} of ${number(queue_count)} with the most lag`}
      >
        <LongTable
          rows={queues}
          columns={queueColumns(group)}
          empty={<Empty title="It has read nothing yet" />}
        />
      </Panel>
      {group.kind !== "callback" && (
        <Panel title="Members">
          <LongTable
            rows={group.clients}
            columns={MEMBER_COLUMNS}
            empty={<Empty title="No client is connected" />}
          />
        </Panel>
      )}
      <Columns>
        <Panel title="Subscriptions">
          <LongTable
            rows={group.subscriptions}
            columns={[
              { title: "Topic", cell: (row) => <Link to="topics" name={row.topic} /> },
              { title: "Filter", kind: "prose", cell: (row) => <code>{row.filter ?? "*"}</code> },
              { title: "Lag", kind: "number", cell: (row) => number(row.lag) },
            ]}
            empty={<Empty title="It has none" />}
          />
        </Panel>
        <Panel title="Settings">
          <Facts
            facts={[
              [
                "Kind",
                group.kind === "callback" ? (
                  <Link to="callbacks" name={name}>
                    Callback
                  </Link>
                ) : (
                  words(group.kind)
                ),
              ],
              ["Enabled", yesNo(group.enabled)],
              ["May broadcast", yesNo(group.may_broadcast)],
              ["FIFO", yesNo(group.fifo)],
              ["Most retries", number(group.max_retries)],
              attributesFact(group.attributes),
            ]}
          />
        </Panel>
      </Columns>
    </>
  );
}

export function ConsumerGroup({ name }: { name: string }) {
  const query = useLive("get", "/v1/groups/{group}", at({ group: name }));
  const actions = query.isSuccess && (
    <>
      <Seek group={query.data} />
      {query.data.lag > 0 && <ReleaseHold group={name} />}
      <ChangeGroup group={query.data} />
      <DeleteGroup group={query.data} />
    </>
  );
  return (
    <Page
      title={name}
      within="groups"
      badge={query.isSuccess && <State state={query.data.state} />}
      actions={actions}
    >
      <Loaded query={query}>
        {(group) => (
          <>
            <Diagnosis group={name} />
            <Details group={group} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
