import { api, at, useLive, type Schema } from "@/api/client";
import { Action } from "@/components/Action";
import { Facts } from "@/components/Facts";
import { Loaded } from "@/components/Loaded";
import { Columns, Page, Panel } from "@/components/Page";
import { LongTable } from "@/components/Paging";
import { Link, Time } from "@/components/Values";
import { ATTEMPT_COLUMNS } from "@/pages/callbacks/attempts";
import { Body } from "@/pages/messages/Body";
import { go, href } from "@/shell/place";
import { words } from "@/text/format";
import { RETRYING } from "./reasons";

const leave = () => go("parked");

/** A `small` one stands in the list, and stays there. */
export function RetryEntry({ entry, small }: { entry: Schema["Parked"]; small?: boolean }) {
  if (entry.reason === "missed") return null;
  return (
    <Action
      audited
      small={small}
      primary={!small}
      label="Retry"
      title={`Retry entry ${entry.id}, of ${entry.group}`}
      run={(form) =>
        api.POST("/v1/parked/{id}/retry", { ...at({ id: entry.id }), body: form.signature })
      }
      done="The entry was retried"
      then={small ? undefined : leave}
    >
      {RETRYING[entry.reason]}
    </Action>
  );
}

function CloseEntry({ entry, how }: { entry: Schema["Parked"]; how: "resolve" | "discard" }) {
  const resolves = how === "resolve";
  return (
    <Action
      audited
      danger={!resolves}
      label={words(how)}
      title={`${words(how)} this entry`}
      run={(form) =>
        api.POST(`/v1/parked/{id}/${how}`, { ...at({ id: entry.id }), body: form.signature })
      }
      done={resolves ? "The entry was resolved" : "The entry was discarded"}
      then={leave}
    >
      {resolves ? "This says that it was dealt with in another way." : "This gives up on it."} It
      can then never be retried.
      {entry.reason === "undecided" && " The transaction is rolled back."}
    </Action>
  );
}

/** `name` is its id. */
export function ParkedEntry({ name }: { name: string }) {
  const query = useLive("get", "/v1/parked/{id}", at({ id: name }), { refetchInterval: false });
  const actions = query.isSuccess && (
    <>
      <RetryEntry entry={query.data} />
      <CloseEntry entry={query.data} how="resolve" />
      <CloseEntry entry={query.data} how="discard" />
    </>
  );
  return (
    <Page title={`Parked entry ${name}`} within="parked" actions={actions}>
      <Loaded query={query}>
        {({ message, message_id, attempts = [], ...entry }) => (
          <>
            <Columns>
              <Panel title="Details">
                <Facts
                  facts={[
                    ["Reason", words(entry.reason)],
                    ["Detail", entry.detail],
                    ["Parked", <Time at={entry.parked_at} />],
                    ["Topic", <Link to="topics" name={entry.topic} />],
                    ["Group", entry.group],
                    [
                      "Message",
                      message_id && (
                        <a href={href("messages", { q: message_id })}>
                          <code>{message_id}</code>
                        </a>
                      ),
                    ],
                    ["Keys", message?.keys.join(" ")],
                    ["Tag", message?.tag],
                    ["Unreadable", entry.message_error],
                    ["If retried", RETRYING[entry.reason]],
                  ]}
                />
              </Panel>
              {message && <Body message={message} />}
            </Columns>
            {attempts.length > 0 && (
              <Panel title="Attempts">
                <LongTable rows={attempts} columns={ATTEMPT_COLUMNS} empty={null} />
              </Panel>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}
