import { useLive, type Schema } from "@/api/client";
import { Empty } from "@/components/Empty";
import { Figures } from "@/components/Facts";
import { Loaded } from "@/components/Loaded";
import { Columns, Page, Panel } from "@/components/Page";
import { Table } from "@/components/Table";
import { Link, State } from "@/components/Values";
import { href } from "@/shell/place";
import { bytes, compact, number, rate } from "@/text/format";
import { Attention } from "./Attention";
import { Charts } from "./Charts";

const LEADERS = 5;

function Totals({ status }: { status: Schema["Status"] }) {
  return (
    <Figures
      figures={[
        ["Topics", number(status.topics), href("topics")],
        ["Groups", number(status.groups), href("groups")],
        ["Messages", compact(status.messages), href("topics", { sort: "messages" })],
        ["Stored", bytes(status.bytes), href("topics", { sort: "bytes" })],
        ["Lag", compact(status.lag), href("groups", { sort: "lag" })],
        ["Timers", compact(status.timers), href("timers")],
        ["Parked", compact(status.parked), href("parked")],
      ]}
    />
  );
}

function BusiestTopics() {
  const query = useLive("get", "/v1/topics", {
    params: { query: { sort: "in_per_second", limit: LEADERS } },
  });
  return (
    <Panel title="Busiest topics">
      <Loaded query={query}>
        {(rows) => (
          <Table
            rows={rows}
            columns={[
              { title: "Topic", kind: "rest", cell: (row) => <Link to="topics" name={row.name} /> },
              { title: "Messages", kind: "number", cell: (row) => number(row.messages) },
              { title: "In", kind: "number", cell: (row) => rate(row.in_per_second) },
            ]}
            empty={<Empty title="No topics yet" />}
          />
        )}
      </Loaded>
    </Panel>
  );
}

function SlowestGroups() {
  const query = useLive("get", "/v1/groups", {
    params: { query: { sort: "lag", limit: LEADERS } },
  });
  return (
    <Panel title="Groups furthest behind">
      <Loaded query={query}>
        {(rows) => (
          <Table
            rows={rows}
            columns={[
              { title: "Group", kind: "rest", cell: (row) => <Link to="groups" name={row.name} /> },
              { title: "State", cell: (row) => <State state={row.state} /> },
              { title: "Lag", kind: "number", cell: (row) => number(row.lag) },
            ]}
            empty={<Empty title="No groups yet" />}
          />
        )}
      </Loaded>
    </Panel>
  );
}

export function Overview() {
  // The side bar keeps it fresh.
  const query = useLive("get", "/v1/status", {}, { refetchInterval: false });
  return (
    <Page title="Overview">
      <Loaded query={query}>
        {(status) => (
          <>
            <Attention status={status} />
            <Totals status={status} />
          </>
        )}
      </Loaded>
      <Charts />
      <Columns>
        <BusiestTopics />
        <SlowestGroups />
      </Columns>
    </Page>
  );
}
