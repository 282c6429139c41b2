import { Checkbox, Group as Row, TextInput } from "@mantine/core";
import { api, at, dataOf, type Schema } from "@/api/client";
import { Action } from "@/components/Action";
import { AttributeFields, attributeEdits, changed, type Known } from "@/components/Attributes";
import type { Entries } from "@/components/Entries";
import { go } from "@/shell/place";
import { counted } from "@/text/format";

type Group = Schema["Group"];

const ATTRIBUTES: Known[] = [
  {
    name: "retry.schedule",
    label: "Retry schedule",
    description: "The wait before each retry. The last repeats",
    example: "1s 30s 10m",
  },
];

function Settings({ group }: { group?: Group }) {
  return (
    <>
      <Row grow>
        <Checkbox name="enabled" label="Enabled" defaultChecked={group?.enabled ?? true} />
        <Checkbox
          name="may_broadcast"
          label="May broadcast"
          defaultChecked={group?.may_broadcast ?? true}
        />
        <Checkbox name="fifo" label="FIFO" defaultChecked={group?.fifo ?? false} />
      </Row>
      <TextInput
        type="number"
        name="max_retries"
        label="Most retries"
        placeholder="16"
        defaultValue={group?.max_retries}
      />
      <AttributeFields known={ATTRIBUTES} values={group?.attributes} />
    </>
  );
}

function settingsIn(form: Entries, group?: Group) {
  const settings = {
    enabled: form.flag("enabled"),
    may_broadcast: form.flag("may_broadcast"),
    fifo: form.flag("fifo"),
    max_retries: form.number("max_retries"),
  };
  return {
    ...changed(settings, group ?? {}),
    attributes: attributeEdits(form, ATTRIBUTES, group?.attributes),
  };
}

export function CreateGroup() {
  return (
    <Action
      primary
      label="Create group"
      title="Create a group"
      run={(form) =>
        dataOf(api.POST("/v1/groups", { body: { name: form.text("name"), ...settingsIn(form) } }))
      }
      done="The group was created"
      then={({ name }) => go("groups", { name })}
    >
      <TextInput name="name" label="Name" required data-autofocus />
      <Settings />
    </Action>
  );
}

export function ChangeGroup({ group }: { group: Group }) {
  return (
    <Action
      audited
      label="Change"
      title={`Change the group ${group.name}`}
      run={(form) =>
        api.PATCH("/v1/groups/{group}", {
          ...at({ group: group.name }),
          body: { ...settingsIn(form, group), ...form.signature },
        })
      }
      done="The group was changed"
    >
      <Settings group={group} />
    </Action>
  );
}

export function DeleteGroup({ group }: { group: Group }) {
  return (
    <Action
      audited
      danger
      typedName={group.name}
      label="Delete"
      title={`Delete the group ${group.name}`}
      run={(form) =>
        api.DELETE("/v1/groups/{group}", {
          params: { path: { group: group.name }, query: form.signature },
        })
      }
      done="The group was deleted"
      then={() => go("groups")}
    >
      It has {counted(group.members, "member")}, and has yet to read {counted(group.lag, "message")}
      . Its progress is lost. This cannot be undone.
    </Action>
  );
}
