import {
  Alert,
  Button,
  Center,
  Group,
  PasswordInput,
  Stack,
  TextInput,
  Title,
} from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { api, queries } from "@/api/client";
import { onSubmit, type Entries } from "@/components/Entries";
import { Failure } from "@/components/Loaded";

export function Login({ needsHttps }: { needsHttps: boolean }) {
  const login = useMutation({
    mutationFn: (form: Entries) =>
      api.POST("/v1/session", { body: { user: form.text("user"), secret: form.text("secret") } }),
    onSuccess: () => queries.invalidateQueries(),
    gcTime: 0,
  });
  return (
    <Center h="100vh" component="main">
      <Stack className="panel" w={380} p="xl">
        <Group gap="sm">
          <img src="icon.svg" alt="" width={32} />
          <Title size="h3">Log in to Settle</Title>
        </Group>
        {needsHttps ? (
          <Alert color="orange">
            From another machine, a secret must not travel in the clear.{" "}
            <a href={location.href.replace(/^http:/, "https:")}>Go on with HTTPS</a>.
          </Alert>
        ) : (
          <form onSubmit={onSubmit(login.mutate)}>
            <Stack>
              <TextInput name="user" label="User" autoComplete="username" autoFocus />
              <PasswordInput name="secret" label="Secret" autoComplete="current-password" />
              <Failure error={login.error} />
              <Button type="submit" loading={login.isPending}>
                Log in
              </Button>
            </Stack>
          </form>
        )}
      </Stack>
    </Center>
  );
}
