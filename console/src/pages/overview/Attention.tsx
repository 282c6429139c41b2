import { Button, Text } from "@mantine/core";
import { useState } from "react";
import { useLive, type Schema } from "@/api/client";
import { Finding } from "@/components/Finding";
import { Panel } from "@/components/Page";
import { Link } from "@/components/Values";
import { ReleaseHold } from "@/pages/groups/ReleaseHold";
import { concernsOf, type Concern } from "./concerns";

const FIRST_SHOWN = 3;

function Entry({ concern }: { concern: Concern }) {
  const { group, lead } = concern;
  const title = (
    <>
      {concern.title}
      {group && (
        <>
          : <Link to="groups" name={group} />
        </>
      )}
      <Text span size="xs" c="dimmed" ml="xs">
        {concern.aside}
      </Text>
    </>
  );
  return (
    <Finding {...concern} title={title}>
      {concern.releases && group && <ReleaseHold group={group} />}
      {lead && (
        <Button component="a" href={lead.to} variant="default" size="xs">
          {lead.label}
        </Button>
      )}
    </Finding>
  );
}

export function Attention({ status }: { status: Schema["Status"] }) {
  const [whole, setWhole] = useState(false);
  const all = useLive("get", "/v1/alarms", {}, { enabled: whole });
  const concerns = concernsOf(status, whole ? all.data?.alarms : undefined);
  if (concerns.length === 0) {
    return (
      <Panel>
        <Finding
          colour="teal"
          title="Nothing needs attention"
          detail="There is no alarm, and no group is stuck."
        />
      </Panel>
    );
  }
  const toggle = concerns.length > FIRST_SHOWN && (
    <Button variant="subtle" size="compact-xs" onClick={() => setWhole(!whole)}>
      {whole ? "Show fewer" : "Show more"}
    </Button>
  );
  return (
    <Panel title="Needs attention" tools={toggle}>
      {concerns.slice(0, whole ? undefined : FIRST_SHOWN).map((concern, index) => (
        <Entry key={index} concern={concern} />
      ))}
    </Panel>
  );
}
