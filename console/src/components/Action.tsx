import { Button, Group, Stack, TextInput } from "@mantine/core";
import { modals } from "@mantine/modals";
import { notifications } from "@mantine/notifications";
import { useMutation } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { queries } from "@/api/client";
import { useSession } from "@/api/session";
import { onSubmit, type Entries } from "./Entries";
import { Failure } from "./Loaded";

interface Props<Result> {
  label: string;
  /** Of the dialog. */
  title: string;
  /** What the dialog says and asks. */
  children?: ReactNode;
  run: (form: Entries) => Promise<Result>;
  /** What to say once it has worked. */
  done: string;
  then?: (result: Result) => void;
  primary?: boolean;
  /** It cannot be undone. */
  danger?: boolean;
  /** It stands in a row of a table. */
  small?: boolean;
  /** Ask for a note for the audit trail. */
  audited?: boolean;
  /** This must be typed first. */
  typedName?: string;
}

function Dialog<Result>(props: Props<Result> & { close: () => void }) {
  const { typedName } = props;
  const [typed, setTyped] = useState("");
  const action = useMutation({
    mutationFn: props.run,
    onSuccess: async (result) => {
      notifications.show({ color: "teal", message: props.done, withCloseButton: false });
      props.then?.(result);
      // A page that `then` has left must be gone, or it would be read again.
      await new Promise((resume) => setTimeout(resume));
      await queries.invalidateQueries();
      props.close();
    },
    gcTime: 0,
  });
  return (
    <form onSubmit={onSubmit(action.mutate)}>
      <Stack gap="sm" fz="sm">
        {props.children}
        {typedName !== undefined && (
          <TextInput
            label="Type its name to confirm"
            autoComplete="off"
            data-autofocus
            onChange={(event) => setTyped(event.target.value)}
          />
        )}
        {props.audited && <TextInput name="note" label="Note" placeholder="For the audit trail" />}
        <Failure error={action.error} />
        <Group justify="end" gap="xs" mt="xs">
          <Button variant="default" onClick={props.close}>
            Cancel
          </Button>
          <Button
            type="submit"
            color={props.danger ? "red" : undefined}
            disabled={typedName !== undefined && typed !== typedName}
            loading={action.isPending}
          >
            {props.label}
          </Button>
        </Group>
      </Stack>
    </form>
  );
}

/**
 * A button that changes something, after a dialog. Only admins see it. The dialog keeps the props
 * that it was opened with, so it acts on what the person saw, whatever has been read since.
 */
export function Action<Result>(props: Props<Result>) {
  if (!useSession().admin) return null;
  const open = () => {
    const id = modals.open({
      title: props.title,
      closeOnClickOutside: false,
      children: <Dialog {...props} close={() => modals.close(id)} />,
    });
  };
  return (
    <Button
      variant={props.primary ? "filled" : "default"}
      c={props.danger && !props.primary ? "var(--mantine-color-red-light-color)" : undefined}
      size={props.small ? "compact-xs" : "xs"}
      onClick={open}
    >
      {props.label}
    </Button>
  );
}
