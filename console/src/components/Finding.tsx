import { Text, ThemeIcon } from "@mantine/core";
import { AlertFillIcon, CheckIcon } from "@primer/octicons-react";
import type { ReactNode } from "react";
import { Prose } from "./Values";

interface Props {
  colour: string;
  title: ReactNode;
  detail: string;
  cure?: string;
  /** The button that applies the cure. */
  children?: ReactNode;
}

/** Something that is wrong, and what to do about it. */
export function Finding({ colour, title, detail, cure, children }: Props) {
  return (
    <article className="finding">
      <ThemeIcon variant="light" color={colour} radius="xl">
        {cure === undefined ? <CheckIcon /> : <AlertFillIcon size={13} />}
      </ThemeIcon>
      <div className="story">
        <Text size="sm" fw={600}>
          {title}
        </Text>
        <Text size="sm">{detail}</Text>
        {cure && (
          <Text size="sm" c="dimmed">
            <Prose text={cure} />
          </Text>
        )}
      </div>
      {children}
    </article>
  );
}
