import { Checkbox, Group, TextInput } from "@mantine/core";
import { api, at, dataOf, type Schema } from "@/api/client";
import { Action } from "@/components/Action";
import { AttributeFields, attributeEdits, changed, type Known } from "@/components/Attributes";
import type { Entries } from "@/components/Entries";
import { go } from "@/shell/place";
import { counted } from "@/text/format";

type Topic = Schema["Topic"];

const ATTRIBUTES: Known[] = [
  {
    name: "retention",
    label: "Retention",
    description: "Unread messages stay longer",
    example: "72h",
  },
  { name: "max.age", label: "Age limit", description: "Drops them, read or not", example: "30d" },
  {
    name: "max.bytes",
    label: "Size limit, in bytes",
    description: "Drops them, read or not",
    example: "1000000000",
  },
];

function Settings({ topic }: { topic?: Topic }) {
  const queues = { type: "number", min: 0, max: 1024, required: true, withAsterisk: false };
  return (
    <>
      <Group grow>
        <TextInput
          {...queues}
          name="read_queues"
          label="Queues to read"
          defaultValue={topic?.read_queues ?? 4}
        />
        <TextInput
          {...queues}
          name="write_queues"
          label="Queues to write"
          defaultValue={topic?.write_queues ?? 4}
        />
      </Group>
      <Group grow>
        <Checkbox name="readable" label="Readable" defaultChecked={topic?.readable ?? true} />
        <Checkbox name="writable" label="Writable" defaultChecked={topic?.writable ?? true} />
      </Group>
      <AttributeFields known={ATTRIBUTES} values={topic?.attributes} />
    </>
  );
}

function settingsIn(form: Entries, topic?: Topic) {
  const settings = {
    read_queues: form.number("read_queues"),
    write_queues: form.number("write_queues"),
    readable: form.flag("readable"),
    writable: form.flag("writable"),
  };
  return {
    ...changed(settings, topic ?? {}),
    attributes: attributeEdits(form, ATTRIBUTES, topic?.attributes),
  };
}

export function CreateTopic() {
  return (
    <Action
      primary
      label="Create topic"
      title="Create a topic"
      run={(form) =>
        dataOf(api.POST("/v1/topics", { body: { name: form.text("name"), ...settingsIn(form) } }))
      }
      done="The topic was created"
      then={({ name }) => go("topics", { name })}
    >
      <TextInput name="name" label="Name" required data-autofocus />
      <Settings />
    </Action>
  );
}

export function ChangeTopic({ topic }: { topic: Topic }) {
  return (
    <Action
      audited
      label="Change"
      title={`Change the topic ${topic.name}`}
      run={(form) =>
        api.PATCH("/v1/topics/{topic}", {
          ...at({ topic: topic.name }),
          body: { ...settingsIn(form, topic), ...form.signature },
        })
      }
      done="The topic was changed"
    >
      <Settings topic={topic} />
    </Action>
  );
}

export function DeleteTopic({ topic }: { topic: Topic }) {
  return (
    <Action
      audited
      danger
      typedName={topic.name}
      label="Delete"
      title={`Delete the topic ${topic.name}`}
      run={(form) =>
        api.DELETE("/v1/topics/{topic}", {
          params: { path: { topic: topic.name }, query: form.signature },
        })
      }
      done="The topic was deleted"
      then={() => go("topics")}
    >
      It has {counted(topic.messages, "message")}, and is read by {counted(topic.groups, "group")}.
      This cannot be undone.
    </Action>
  );
}
