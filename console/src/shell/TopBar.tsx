import {
  ActionIcon,
  Button,
  Kbd,
  Text,
  TextInput,
  useComputedColorScheme,
  useMantineColorScheme,
} from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { notifications } from "@mantine/notifications";
import { MoonIcon, SearchIcon, SignOutIcon, SunIcon } from "@primer/octicons-react";
import { useMutation } from "@tanstack/react-query";
import { useRef } from "react";
import { api, explain, queries } from "@/api/client";
import { useSession } from "@/api/session";
import { onSubmit } from "@/components/Entries";
import { findMessages } from "@/pages/messages/findMessages";

function Finder() {
  const field = useRef<HTMLInputElement>(null);
  useHotkeys([["/", () => field.current?.select()]]);
  return (
    <form role="search" onSubmit={onSubmit((form) => findMessages({ q: form.text("q").trim() }))}>
      <TextInput
        ref={field}
        name="q"
        variant="filled"
        aria-label="Find a message"
        placeholder="Find a message by its key or id"
        leftSection={<SearchIcon />}
        rightSection={<Kbd size="xs">/</Kbd>}
      />
    </form>
  );
}

function SchemeSwitch() {
  const { toggleColorScheme } = useMantineColorScheme({ keepTransitions: true });
  const dark = useComputedColorScheme() === "dark";
  return (
    <ActionIcon
      variant="default"
      size={30}
      aria-label={dark ? "Use light colours" : "Use dark colours"}
      onClick={toggleColorScheme}
    >
      {dark ? <SunIcon /> : <MoonIcon />}
    </ActionIcon>
  );
}

function LogOut() {
  const logOut = useMutation({
    mutationFn: () => api.DELETE("/v1/session"),
    onSuccess: () => queries.invalidateQueries({ queryKey: ["get", "/v1/session"] }),
    onError: (error) =>
      notifications.show({
        color: "red",
        title: "Still logged in",
        message: explain(error),
        withCloseButton: false,
      }),
  });
  return (
    <Button
      variant="default"
      size="xs"
      leftSection={<SignOutIcon />}
      onClick={() => logOut.mutate()}
    >
      Log out
    </Button>
  );
}

export function TopBar() {
  const { admin, user } = useSession();
  return (
    <header className="top">
      {admin && <Finder />}
      <Text size="sm" c="dimmed" ml="auto" truncate>
        {user}
      </Text>
      {user !== undefined && <LogOut />}
      <SchemeSwitch />
    </header>
  );
}
