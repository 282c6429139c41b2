import { Button, Code, CopyButton, Group, Stack } from "@mantine/core";
import { modals } from "@mantine/modals";

/** Shows a secret that the server has just made, if it has. The dialog outlasts a login's end. */
export function showSecret(title: string, secret: string | undefined): void {
  if (secret === undefined) return;
  modals.open({
    title,
    closeOnClickOutside: false,
    children: (
      <Stack gap="sm" fz="sm">
        Copy it now. It is never shown again.
        <Code block>{secret}</Code>
        <Group justify="end" gap="xs">
          {isSecureContext && (
            <CopyButton value={secret}>
              {({ copied, copy }) => (
                <Button variant="default" onClick={copy}>
                  {copied ? "Copied" : "Copy"}
                </Button>
              )}
            </CopyButton>
          )}
          <Button onClick={() => modals.closeAll()}>Done</Button>
        </Group>
      </Stack>
    ),
  });
}
