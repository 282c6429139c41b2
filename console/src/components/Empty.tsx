import { Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";

export function Empty({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <Stack align="center" ta="center" gap={4} px="md" py={children ? 48 : "lg"}>
      <Text size="sm" fw={children ? 600 : undefined} c={children ? undefined : "dimmed"}>
        {title}
      </Text>
      {children && (
        <Text size="sm" c="dimmed" maw={520}>
          {children}
        </Text>
      )}
    </Stack>
  );
}
