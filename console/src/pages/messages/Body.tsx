import { Alert, Button, SegmentedControl, Text } from "@mantine/core";
import { useMemo, useState } from "react";
import { bodyUrl, type Schema } from "@/api/client";
import { Panel } from "@/components/Page";
import { hexDump, indentJson, isJson } from "@/text/body";
import { bytes } from "@/text/format";

// A browser is slow to lay out more.
const MOST_SHOWN = 32 * 1024;

function decode(message: Schema["Message"]): Uint8Array {
  if (message.body !== undefined) return new TextEncoder().encode(message.body);
  const binary = atob(message.body_base64 ?? message.compressed_body_base64 ?? "");
  return new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index));
}

function render(start: Uint8Array, form: string) {
  if (form === "Hex") return hexDump(start);
  const text = new TextDecoder().decode(start);
  if (form === "Text") return text;
  return indentJson(text).map((token, index) =>
    token.kind ? (
      <span key={index} data-token={token.kind}>
        {token.text}
      </span>
    ) : (
      token.text
    ),
  );
}

/** With a `position`, the whole body can be downloaded. */
export function Body({ message, position }: { message: Schema["Message"]; position?: string }) {
  const body = useMemo(() => decode(message), [message]);
  const json = useMemo(() => isJson(message.body ?? ""), [message]);
  const [form, setForm] = useState(json ? "JSON" : message.body === undefined ? "Hex" : "Text");
  const tools = (
    <>
      <SegmentedControl
        size="xs"
        value={form}
        onChange={setForm}
        data={["Text", { value: "JSON", label: "JSON", disabled: !json }, "Hex"]}
      />
      {position && !message.body_error && (
        <Button component="a" href={bodyUrl(position)} download variant="default" size="xs">
          Download
        </Button>
      )}
    </>
  );
  return (
    <Panel title="Body" tools={tools}>
      {message.body_error && (
        <Alert color="orange" radius={0} p="sm">
          This is the body as it was compressed: {message.body_error}
        </Alert>
      )}
      <pre className="body" data-form={form} tabIndex={0}>
        {render(body.subarray(0, MOST_SHOWN), form)}
      </pre>
      {body.length > MOST_SHOWN && (
        <Text size="xs" c="dimmed" px="md" py="xs">
          The first {bytes(MOST_SHOWN)} of {bytes(body.length)}
        </Text>
      )}
    </Panel>
  );
}
