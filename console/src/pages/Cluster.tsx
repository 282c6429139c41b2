import { Alert } from "@mantine/core";
import { useLive, type Schema } from "@/api/client";
import { Empty } from "@/components/Empty";
import { Facts } from "@/components/Facts";
import { Loaded } from "@/components/Loaded";
import { Page, Panel } from "@/components/Page";
import { Table, type Column } from "@/components/Table";
import { State } from "@/components/Values";
import { bytes, words } from "@/text/format";

type ReplicaGroup = Schema["ReplicaGroup"];
type Member = Schema["ClusterMember"];

function stateOf({ up, in_sync, role }: Member): string {
  if (!up) return "unreachable";
  if (in_sync) return "in_sync";
  return role === "spare" || role === "standby" ? "idle" : "behind";
}

const COLUMNS: Column<Member>[] = [
  { title: "Member", kind: "rest", cell: (row) => <code>{row.address}</code> },
  { title: "Role", cell: (row) => words(row.role) },
  { title: "State", cell: (row) => <State state={stateOf(row)} /> },
  {
    title: "Lag",
    kind: "number",
    cell: ({ lag_bytes: lag }) => (lag === undefined ? "–" : bytes(lag)),
  },
];

function Replicas({ group, cluster }: { group: ReplicaGroup; cluster: Schema["Cluster"] }) {
  const inSync = group.members.filter((member) => member.in_sync).length;
  const elsewhere = group.name !== cluster.group && group.http_address;
  const tools = (
    <>
      {elsewhere && <a href={`${location.protocol}//${group.http_address}/`}>Open its console</a>}
      <State state={group.writable ? "writable" : group.leader ? "not_writable" : "no_leader"} />
    </>
  );
  return (
    <Panel title={group.name} tools={tools}>
      <Facts
        facts={[
          ["In sync", `${inSync} of ${group.replicas}; writes need ${group.minimum}`],
          ["Epoch", group.epoch],
          ["Broker", group.broker_address],
          ["HTTP", group.http_address],
          [
            "Also has",
            group.name === cluster.home ? "The locks, and topics that first use makes" : undefined,
          ],
        ]}
      />
      <Table rows={group.members} columns={COLUMNS} empty={null} />
    </Panel>
  );
}

export function Cluster() {
  const query = useLive("get", "/v1/cluster", {}, { refetchInterval: 2000 });
  return (
    <Page
      title="Cluster"
      about={
        query.data?.group
          ? `The other pages show the replica group ${query.data.group}.`
          : "Who leads, and which copies are in sync."
      }
    >
      <Loaded query={query}>
        {(cluster) => (
          <>
            {cluster.etcd_error && (
              <Alert color="orange" title="etcd is not answering">
                {cluster.etcd_error}
              </Alert>
            )}
            {cluster.groups.map((group) => (
              <Replicas key={group.name} group={group} cluster={cluster} />
            ))}
            {!cluster.clustered && (
              <Panel>
                <Empty title="This server is alone">
                  It has no replicas, so a lost disk loses its messages.
                </Empty>
              </Panel>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}
