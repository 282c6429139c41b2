import { Checkbox, Group, NativeSelect, TextInput } from "@mantine/core";
import { api, at, dataOf, type Schema } from "@/api/client";
import { Action } from "@/components/Action";
import { changed } from "@/components/Attributes";
import type { Entries } from "@/components/Entries";
import { showSecret } from "@/components/Secret";
import { TopicInput } from "@/components/TopicInput";
import { go } from "@/shell/place";
import { counted } from "@/text/format";

interface Props {
  callback: Schema["Callback"];
}

const showSigningSecret = ({ name, secret }: Schema["Callback"]) =>
  showSecret(`The secret that signs the posts of ${name}`, secret);

function Settings({ callback }: Partial<Props>) {
  return (
    <>
      <TextInput name="url" label="URL" required defaultValue={callback?.url} />
      <Group grow>
        <TextInput
          type="number"
          name="timeout_ms"
          label="Timeout, in ms"
          placeholder="15000"
          defaultValue={callback?.timeout_ms}
        />
        <TextInput
          type="number"
          name="concurrency"
          label="Posts at once"
          placeholder="32"
          defaultValue={callback?.concurrency}
        />
        <TextInput
          name="expect_body"
          label="Expected reply"
          placeholder="Any"
          defaultValue={callback?.expect_body}
        />
      </Group>
    </>
  );
}

function settingsIn(form: Entries) {
  return {
    url: form.text("url"),
    timeout_ms: form.number("timeout_ms"),
    concurrency: form.number("concurrency"),
    expect_body: form.text("expect_body"),
  };
}

export function AddCallback() {
  const add = (form: Entries) => {
    const body = {
      ...settingsIn(form),
      name: form.text("name"),
      topic: form.text("topic"),
      filter: form.optional("filter"),
      retry: form.optional("retry"),
      from: form.text("from"),
      ordered: form.flag("ordered"),
      form: form.flag("form"),
    };
    return dataOf(api.POST("/v1/callbacks", { body }));
  };
  return (
    <Action
      primary
      label="Add callback"
      title="Add a callback"
      run={add}
      done="The callback was added"
      then={(callback) => {
        go("callbacks", { name: callback.name });
        showSigningSecret(callback);
      }}
    >
      <Group grow>
        <TextInput name="name" label="Name" required data-autofocus />
        <TopicInput required />
      </Group>
      <Settings />
      <Group grow>
        <TextInput name="filter" label="Filter" placeholder="Tags, or SQL92" />
        <TextInput name="retry" label="Retries after" placeholder="Such as 1s,5s,1m" />
        <NativeSelect
          name="from"
          label="Start at"
          data={[
            { value: "oldest", label: "The oldest message" },
            { value: "now", label: "Now" },
          ]}
        />
      </Group>
      <Group>
        <Checkbox name="ordered" label="In order" />
        <Checkbox name="form" label="As a form" />
      </Group>
    </Action>
  );
}

export function PauseOrResume({ callback: { name, state } }: Props) {
  const pauses = state === "active";
  return (
    <Action
      primary={!pauses}
      label={pauses ? "Pause" : "Resume"}
      title={`${pauses ? "Pause" : "Resume"} the callback ${name}`}
      run={() => api.POST(`/v1/callbacks/{name}/${pauses ? "pause" : "resume"}`, at({ name }))}
      done={pauses ? "The callback was paused" : "The callback was resumed"}
    >
      {pauses ? "Its messages wait until it is resumed." : "Its backlog is posted now."}
    </Action>
  );
}

export function ChangeCallback({ callback }: Props) {
  // The URL on show hides its password, so it must not go back unless it was changed.
  const change = (form: Entries) =>
    api.POST("/v1/callbacks/{name}/change", {
      ...at({ name: callback.name }),
      body: changed(settingsIn(form), { expect_body: "", ...callback }),
    });
  return (
    <Action
      label="Change"
      title={`Change the callback ${callback.name}`}
      run={change}
      done="The callback was changed"
    >
      <Settings callback={callback} />
    </Action>
  );
}

export function RotateSecret({ callback: { name } }: Props) {
  return (
    <Action
      label="Rotate secret"
      title={`Give ${name} a new secret`}
      run={() => dataOf(api.POST("/v1/callbacks/{name}/rotate", { ...at({ name }), body: {} }))}
      done="The secret was rotated"
      then={showSigningSecret}
    >
      For a day, posts are signed with the old one too.
    </Action>
  );
}

export function RemoveCallback({ callback: { name, backlog } }: Props) {
  return (
    <Action
      danger
      typedName={name}
      label="Remove"
      title={`Remove the callback ${name}`}
      run={() => api.DELETE("/v1/callbacks/{name}", at({ name }))}
      done="The callback was removed"
      then={() => go("callbacks")}
    >
      Its backlog of {counted(backlog, "message")} is never posted. Its parked entries stay.
    </Action>
  );
}
