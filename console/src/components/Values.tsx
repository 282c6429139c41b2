import { Badge } from "@mantine/core";
import type { ReactNode } from "react";
import { useSession } from "@/api/session";
import { href } from "@/shell/place";
import { localTime, words } from "@/text/format";

/** A link to one item of a list. It is plain text for those who may not follow it. */
export function Link(props: { to: string; name: string | undefined; children?: ReactNode }) {
  const { to, name, children = name } = props;
  const { admin } = useSession();
  const open = name && (admin || to === "topics" || to === "groups");
  return open ? <a href={href(to, { name })}>{children}</a> : <bdi>{children}</bdi>;
}

/** By its keys if it has any, since those are what people know it by. */
export function nameOfMessage(message: { keys: string[]; id?: string; message_id?: string }) {
  return message.keys.join(" ") || (message.message_id ?? message.id ?? "");
}

export function MessageLink(props: { position: string; keys: string[]; id?: string }) {
  return (
    <Link to="messages" name={props.position}>
      {props.keys.join(" ") || <code>{props.id ?? props.position}</code>}
    </Link>
  );
}

export function Time({ at }: { at: string | undefined }) {
  if (at === undefined) return null;
  return (
    <time dateTime={at} title={at}>
      {localTime(at)}
    </time>
  );
}

const COLOURS = {
  teal: "ok active done connected succeeded committed fired writable in_sync",
  indigo: "running in_flight waiting open",
  orange: "no_members disabled unreadable paused callback_paused retrying parked behind",
  red: `blocked bad_filter different_filters different_topics shared_client_id callback_failing
    failed failing dead_letter unreachable not_writable no_leader`,
};

export function colourOf(state: string): string {
  const found = Object.entries(COLOURS).find(([, states]) => states.split(/\s+/).includes(state));
  return found?.[0] ?? "gray";
}

export function State({ state }: { state: string }) {
  return (
    <Badge variant="light" color={colourOf(state)} tt="none" fw={600} fz={12} miw="max-content">
      {state === "ok" ? "OK" : words(state)}
    </Badge>
  );
}

/** The server's sentences, in which commands stand in backticks. */
export function Prose({ text }: { text: string }) {
  return text.split("`").map((part, index) =>
    index % 2 ? (
      <code key={index} className="command">
        {part}
      </code>
    ) : (
      part
    ),
  );
}
