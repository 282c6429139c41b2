import { Group, Stack, Text } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import type { CSSProperties, ReactNode } from "react";
import { href } from "@/shell/place";
import { words } from "@/text/format";

interface PageProps {
  title: string;
  /** The path of the list that it is an item of. */
  within?: string;
  about?: ReactNode;
  badge?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, within, about, badge, actions, children }: PageProps) {
  useDocumentTitle(`${title} · Settle`);
  return (
    <Stack className="page">
      <Group justify="space-between" align="end" gap="sm">
        <div>
          {within && <a href={href(within)}>{words(within)}</a>}
          <Group gap="sm">
            <h1>{title}</h1>
            {badge}
          </Group>
          {about && (
            <Text size="sm" c="dimmed">
              {about}
            </Text>
          )}
        </div>
        <Group gap="xs">{actions}</Group>
      </Group>
      {children}
    </Stack>
  );
}

export function Panel(props: { title?: string; tools?: ReactNode; children: ReactNode }) {
  return (
    <section className="panel" aria-label={props.title}>
      {(props.title ?? props.tools) && (
        <header>
          {props.title && <h2>{props.title}</h2>}
          {props.tools}
        </header>
      )}
      {props.children}
    </section>
  );
}

export function Columns({ least = "26rem", children }: { least?: string; children: ReactNode }) {
  return (
    <div className="columns" style={{ "--least": least } as CSSProperties}>
      {children}
    </div>
  );
}
