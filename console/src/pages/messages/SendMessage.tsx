import { Group, Textarea, TextInput } from "@mantine/core";
import { api, dataOf } from "@/api/client";
import { Action } from "@/components/Action";
import type { Entries } from "@/components/Entries";
import { TopicInput } from "@/components/TopicInput";
import { go } from "@/shell/place";
import { isJson } from "@/text/body";

function send(form: Entries) {
  const body = form.text("body");
  const delay = form.number("delay");
  const query = {
    tag: form.optional("tag"),
    key: form.words("keys"),
    property: form.lines("properties"),
    delay_ms: delay ? delay * 1000 : undefined,
  };
  return dataOf(
    api.POST("/v1/topics/{topic}/messages", {
      params: { path: { topic: form.text("topic") }, query },
      headers: { "Content-Type": isJson(body) ? "application/json" : "text/plain; charset=utf-8" },
      body,
      bodySerializer: (text) => text,
    }),
  );
}

export function SendMessage({ topic }: { topic?: string }) {
  return (
    <Action
      label="Send a message"
      title="Send a test message"
      run={send}
      done="The message is on disk"
      then={({ id }) => go("messages", { q: id })}
    >
      It is a real message: every group that reads the topic will get it.
      <TopicInput required defaultValue={topic} />
      <Textarea
        name="body"
        label="Body"
        rows={5}
        required
        data-autofocus
        styles={{ input: { fontFamily: "var(--mantine-font-family-monospace)" } }}
      />
      <Group grow>
        <TextInput name="keys" label="Keys" placeholder="With spaces between" />
        <TextInput name="tag" label="Tag" />
        <TextInput name="delay" label="Delay, in seconds" type="number" min={0} />
      </Group>
      <Textarea name="properties" label="Properties" description="NAME=VALUE, one to a line" />
    </Action>
  );
}
