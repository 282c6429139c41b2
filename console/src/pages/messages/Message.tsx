import { Stack } from "@mantine/core";
import { at, useLive, type Schema } from "@/api/client";
import { Facts } from "@/components/Facts";
import { Loaded } from "@/components/Loaded";
import { Columns, Page, Panel } from "@/components/Page";
import { Link, nameOfMessage, Time } from "@/components/Values";
import { href } from "@/shell/place";
import { bytes } from "@/text/format";
import { Body } from "./Body";
import { Journey } from "./Journey";
import { placeOf } from "./placeOf";

function Details({ message }: { message: Schema["StoredMessage"] }) {
  const properties = Object.entries(message.properties);
  return (
    <Stack>
      <Panel title="Details">
        <Facts
          facts={[
            [
              "Id",
              <a href={href("messages", { q: message.id })} title="Find every copy">
                <code>{message.id}</code>
              </a>,
            ],
            ["Topic", <Link to="topics" name={message.topic} />],
            ["Place", placeOf(message)],
            ["Keys", message.keys.join(" ")],
            ["Tag", message.tag],
            ["Ordering key", message.ordering_key],
            ["Idempotency key", message.idempotency_key],
            ["Content type", message.content_type],
            ["Size", bytes(message.bytes)],
            ["Sent", <Time at={message.born_at} />],
            ["Sent from", message.born_host],
            ["Stored", <Time at={message.stored_at} />],
            ["Failures", message.failures || undefined],
          ]}
        />
      </Panel>
      {properties.length > 0 && (
        <Panel title="Properties">
          <Facts facts={properties} />
        </Panel>
      )}
    </Stack>
  );
}

/** `name` is its position in the log. */
export function Message({ name }: { name: string }) {
  const query = useLive("get", "/v1/messages/{position}", at({ position: name }), {
    refetchInterval: false,
    refetchOnWindowFocus: false,
  });
  const title = query.data ? nameOfMessage(query.data) : "Message";
  return (
    <Page title={title} within="messages">
      <Loaded query={query}>
        {(message) => (
          <>
            <Journey position={name} />
            <Columns>
              <Body message={message} position={name} />
              <Details message={message} />
            </Columns>
          </>
        )}
      </Loaded>
    </Page>
  );
}
