import { Stack, Text, ThemeIcon } from "@mantine/core";
import { InboxIcon } from "@primer/octicons-react";
import type { ReactNode } from "react";

/** With an explanation, it is large enough to stand for a whole page. */
export function Empty({ title, children }: { title: string; children?: ReactNode }) {
  if (!children)
    return (
      <Text size="sm" c="dimmed" ta="center" p="lg">
        {title}
      </Text>
    );
  return (
    <Stack align="center" ta="center" gap={4} px="md" py={48}>
      <ThemeIcon variant="light" size={44} radius="xl" mb="xs">
        <InboxIcon size={22} />
      </ThemeIcon>
      <Text size="sm" fw={600}>
        {title}
      </Text>
      <Text size="sm" c="dimmed" maw={520} style={{ textWrap: "balance" }}>
        {children}
      </Text>
    </Stack>
  );
}
