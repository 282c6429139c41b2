import { api, at, useLive } from "@/api/client";
import { Action } from "@/components/Action";
import { Loaded } from "@/components/Loaded";
import { Panel } from "@/components/Page";
import { LongTable } from "@/components/Paging";
import { bytes, counted, number } from "@/text/format";

function Preview({ group }: { group: string }) {
  const query = useLive("post", "/v1/groups/{group}/release", {
    ...at({ group }),
    body: { preview: true },
  });
  return (
    <Loaded query={query}>
      {(held) => (
        <>
          <div role="status">
            The group would never get {counted(held.messages, "unread message")} (
            {bytes(held.bytes)}), all past retention. This cannot be undone.
          </div>
          {held.topics.length > 0 && (
            <Panel>
              <LongTable
                rows={held.topics}
                columns={[
                  { title: "Topic", kind: "rest", cell: (row) => row.topic },
                  { title: "Messages", kind: "number", cell: (row) => number(row.messages) },
                  { title: "Size", kind: "number", cell: (row) => bytes(row.bytes) },
                ]}
                empty={null}
              />
            </Panel>
          )}
        </>
      )}
    </Loaded>
  );
}

export function ReleaseHold({ group }: { group: string }) {
  return (
    <Action
      audited
      danger
      label="Release disk hold"
      title={`Release the disk space that ${group} holds`}
      run={(form) =>
        api.POST("/v1/groups/{group}/release", { ...at({ group }), body: form.signature })
      }
      done="The hold was released"
    >
      <Preview group={group} />
    </Action>
  );
}
