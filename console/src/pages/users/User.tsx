import { at, useLive } from "@/api/client";
import { Empty } from "@/components/Empty";
import { Loaded } from "@/components/Loaded";
import { Columns, Page, Panel } from "@/components/Page";
import { LongTable } from "@/components/Paging";
import { Time } from "@/components/Values";
import { localTime } from "@/text/format";
import { AddToken, Grant, RemoveToken, RemoveUser, Revoke, RotateSecret } from "./actions";

export function User({ name }: { name: string }) {
  const query = useLive("get", "/v1/users/{name}", at({ name }));
  const actions = query.isSuccess && (
    <>
      <RotateSecret name={name} />
      <RemoveUser name={name} />
    </>
  );
  const about = query.data && `The secret was set at ${localTime(query.data.secret_set_at)}.`;
  return (
    <Page title={name} within="users" about={about} actions={actions}>
      <Loaded query={query}>
        {({ rights, tokens }) => (
          <Columns>
            <Panel title="Rights" tools={<Grant name={name} />}>
              <LongTable
                rows={rights}
                idOf={(right) => right}
                columns={[
                  { title: "Right", kind: "rest", cell: (right) => <code>{right}</code> },
                  {
                    title: "Actions",
                    kind: "actions",
                    cell: (right) => <Revoke name={name} right={right} />,
                  },
                ]}
                empty={<Empty title="This user may do nothing" />}
              />
            </Panel>
            <Panel title="Tokens" tools={<AddToken name={name} />}>
              <LongTable
                rows={tokens}
                idOf={(token) => token.name}
                columns={[
                  { title: "Token", kind: "rest", cell: (row) => row.name },
                  {
                    title: "Expires",
                    cell: (row) => (row.expires_at ? <Time at={row.expires_at} /> : "Never"),
                  },
                  {
                    title: "Actions",
                    kind: "actions",
                    cell: (row) => <RemoveToken name={name} token={row.name} />,
                  },
                ]}
                empty={<Empty title="This user has no tokens" />}
              />
            </Panel>
          </Columns>
        )}
      </Loaded>
    </Page>
  );
}
