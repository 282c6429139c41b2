import { Alert, Box } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useState } from "react";
import { api, at, useLive, type Schema } from "@/api/client";
import { Action } from "@/components/Action";
import { Loaded } from "@/components/Loaded";
import { Panel } from "@/components/Page";
import { Table } from "@/components/Table";
import { TopicInput } from "@/components/TopicInput";
import { When } from "@/components/When";
import { counted, number } from "@/text/format";

function Preview({ group, topic, to }: { group: string; topic: string; to: string }) {
  const query = useLive("post", "/v1/groups/{group}/seek", {
    ...at({ group }),
    body: { topic, to, preview: true },
  });
  return (
    <Loaded query={query}>
      {({ repeated, skipped, queues }) => (
        <>
          <Alert color={skipped > 0 ? "orange" : "indigo"} p="sm" role="status">
            The group would get {counted(repeated, "message")} again, and skip {number(skipped)}.
          </Alert>
          <Panel>
            <Box mah={220} style={{ overflow: "auto" }}>
              <Table
                rows={queues}
                columns={[
                  { title: "Queue", cell: (row) => row.queue },
                  {
                    title: "Offset now",
                    kind: "number",
                    cell: ({ from }) => (from === undefined ? "–" : number(from)),
                  },
                  { title: "Offset after", kind: "number", cell: (row) => number(row.to) },
                ]}
                empty={null}
              />
            </Box>
          </Panel>
        </>
      )}
    </Loaded>
  );
}

function Destination({ group }: { group: Schema["Group"] }) {
  const [topic, setTopic] = useState(group.subscriptions[0]?.topic ?? "");
  const [typed] = useDebouncedValue(topic, 200);
  const [to, setTo] = useState("1h");
  return (
    <>
      <TopicInput required withAsterisk={false} value={topic} onChange={setTopic} />
      <When
        label="Move to"
        value={to}
        onChange={setTo}
        ends={{ oldest: "The oldest message", now: "Now, past all messages" }}
      />
      <input type="hidden" name="to" value={to} />
      {typed && <Preview group={group.name} topic={typed} to={to} />}
    </>
  );
}

export function Seek({ group }: { group: Schema["Group"] }) {
  return (
    <Action
      audited
      label="Seek"
      title={`Move ${group.name} back or forward in time`}
      run={(form) =>
        api.POST("/v1/groups/{group}/seek", {
          ...at({ group: group.name }),
          body: { topic: form.text("topic"), to: form.text("to"), ...form.signature },
        })
      }
      done="The group was moved"
    >
      <Destination group={group} />
    </Action>
  );
}
