import { Alert, Textarea, TextInput } from "@mantine/core";
import { api, at, dataOf, type Schema } from "@/api/client";
import { useSession } from "@/api/session";
import { Action } from "@/components/Action";
import type { Entries } from "@/components/Entries";
import { showSecret } from "@/components/Secret";
import { go } from "@/shell/place";

const DAY_MS = 86_400_000;

const showUsersSecret = ({ name, secret }: Schema["User"]) =>
  showSecret(`The secret of ${name}`, secret);

function RightsInput({ defaultValue }: { defaultValue?: string }) {
  return (
    <Textarea
      name="rights"
      label="Rights"
      description="One to a line: admin, monitor, send:TOPIC, read:TOPIC, group:GROUP, lock:NAME or claim:SCOPE. A name may end in *"
      rows={3}
      defaultValue={defaultValue}
    />
  );
}

export function AddUser() {
  const { secured } = useSession();
  const add = (form: Entries) => {
    const body = { name: form.text("name"), rights: form.lines("rights"), ...form.signature };
    return dataOf(api.POST("/v1/users", { body }));
  };
  return (
    <Action
      primary
      audited
      label="Add user"
      title="Add a user"
      run={add}
      done="The user was added"
      then={showUsersSecret}
    >
      {!secured && (
        <Alert color="orange" p="sm">
          This is the first user, and must be an admin. From then on, clients without credentials
          are refused.
        </Alert>
      )}
      <TextInput name="name" label="Name" required data-autofocus />
      <RightsInput defaultValue={secured ? "" : "admin"} />
    </Action>
  );
}

export function RemoveUser({ name }: { name: string }) {
  return (
    <Action
      audited
      danger
      typedName={name}
      label="Remove user"
      title={`Remove the user ${name}`}
      run={(form) =>
        api.DELETE("/v1/users/{name}", { params: { path: { name }, query: form.signature } })
      }
      done="The user was removed"
      then={() => go("users")}
    >
      Its secret and its tokens stop working at once.
    </Action>
  );
}

export function RotateSecret({ name }: { name: string }) {
  return (
    <Action
      audited
      danger
      label="Rotate secret"
      title={`Give ${name} a new secret`}
      run={(form) =>
        dataOf(api.POST("/v1/users/{name}/rotate", { ...at({ name }), body: form.signature }))
      }
      done="The secret was rotated"
      then={showUsersSecret}
    >
      The old one stops working at once, and its logins end. Its tokens stay good.
    </Action>
  );
}

export function Grant({ name }: { name: string }) {
  const grant = (form: Entries) =>
    api.POST("/v1/users/{name}/grant", {
      ...at({ name }),
      body: { rights: form.lines("rights"), ...form.signature },
    });
  return (
    <Action
      small
      audited
      label="Grant"
      title={`Grant rights to ${name}`}
      run={grant}
      done="The rights were granted"
    >
      <RightsInput />
    </Action>
  );
}

export function Revoke({ name, right }: { name: string; right: string }) {
  const revoke = (form: Entries) =>
    api.POST("/v1/users/{name}/revoke", {
      ...at({ name }),
      body: { rights: [right], ...form.signature },
    });
  return (
    <Action
      small
      danger
      audited
      label="Revoke"
      title={`Take ${right} from ${name}`}
      run={revoke}
      done="The right was revoked"
    >
      The user's connections are closed, and its clients dial again.
    </Action>
  );
}

export function AddToken({ name }: { name: string }) {
  const add = (form: Entries) => {
    const days = form.number("days");
    const body = { name: form.text("name"), ttl_ms: days && days * DAY_MS, ...form.signature };
    return dataOf(api.POST("/v1/users/{name}/tokens", { ...at({ name }), body }));
  };
  return (
    <Action
      small
      audited
      label="Add token"
      title={`Add a token for ${name}`}
      run={add}
      done="The token was added"
      then={(made) => showSecret(`The token ${made.name}`, made.token)}
    >
      <TextInput name="name" label="Name" required data-autofocus />
      <TextInput type="number" name="days" label="Life, in days" placeholder="No end" min={1} />
    </Action>
  );
}

export function RemoveToken({ name, token }: { name: string; token: string }) {
  const remove = (form: Entries) =>
    api.DELETE("/v1/users/{name}/tokens/{token}", {
      params: { path: { name, token }, query: form.signature },
    });
  return (
    <Action
      small
      danger
      audited
      label="Remove"
      title={`Remove the token ${token}`}
      run={remove}
      done="The token was removed"
    >
      It stops working at once.
    </Action>
  );
}
