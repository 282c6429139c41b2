import { Group, Stack, Text, Timeline } from "@mantine/core";
import {
  ClockIcon,
  DatabaseIcon,
  GitCommitIcon,
  PeopleIcon,
  StackIcon,
} from "@primer/octicons-react";
import { at, useLive, type Schema } from "@/api/client";
import { Loaded } from "@/components/Loaded";
import { Panel } from "@/components/Page";
import { LongTable } from "@/components/Paging";
import { colourOf, Link, nameOfMessage, State, Time } from "@/components/Values";
import { ATTEMPT_COLUMNS } from "@/pages/callbacks/attempts";
import { CancelTimer } from "@/pages/Timers";
import { Decide } from "@/pages/Transactions";
import { counted, words } from "@/text/format";

type Step = Schema["Journey"]["steps"][number];
type Delivery = Schema["Journey"]["groups"][number];

const ICONS = {
  outbox: <DatabaseIcon size={13} />,
  transaction: <GitCommitIcon size={13} />,
  timer: <ClockIcon size={13} />,
  stored: <StackIcon size={13} />,
};

function StepDetails({ step, message }: { step: Step; message: string }) {
  const { kind, at, detail, state, id } = step;
  return (
    <>
      <Group gap="xs" mih={24}>
        <b>{kind === "outbox" ? "Outbox row" : words(kind)}</b>
        {state && <State state={state} />}
        <Text span size="xs" c="dimmed">
          <Time at={at} />
        </Text>
        {id && state === "waiting" && <CancelTimer id={id} message={message} />}
        {id && (state === "open" || state === "parked") && <Decide id={id} message={message} />}
      </Group>
      {detail}
    </>
  );
}

function DeliveryDetails({ delivery }: { delivery: Delivery }) {
  const { group, state, detail, failures, retry_at, parked_id, retries, attempts } = delivery;
  return (
    <Stack gap={2}>
      <Group gap="xs" mih={24}>
        <b>
          <Link to="groups" name={group} />
        </b>
        <State state={state} />
        <Text span size="xs" c="dimmed">
          {failures > 0 && counted(failures, "failure")}
          {retry_at && (
            <>
              , next try at <Time at={retry_at} />
            </>
          )}
        </Text>
      </Group>
      <div>
        {detail}{" "}
        {parked_id && (
          <Link to="parked" name={parked_id}>
            See the parked entry
          </Link>
        )}
      </div>
      {retries.length > 0 && (
        <Group gap="xs" fz="xs" c="dimmed">
          Retried at{" "}
          {retries.map((retry) => (
            <Link key={retry.position} to="messages" name={retry.position}>
              <Time at={retry.at} />
            </Link>
          ))}
        </Group>
      )}
      {attempts.length > 0 && (
        <Stack mt={6}>
          <Panel>
            <LongTable rows={attempts} columns={ATTEMPT_COLUMNS} empty={null} />
          </Panel>
        </Stack>
      )}
    </Stack>
  );
}

export function Journey({ position }: { position: string }) {
  const query = useLive("get", "/v1/messages/{position}/journey", at({ position }));
  return (
    <Panel title="Journey">
      <Loaded query={query}>
        {({ message, steps, groups }) => (
          <Timeline
            className="journey"
            active={steps.length + groups.length}
            bulletSize={24}
            lineWidth={2}
            m="md"
          >
            {steps.map((step, index) => (
              <Timeline.Item key={index} bullet={ICONS[step.kind]}>
                <StepDetails step={step} message={nameOfMessage(message)} />
              </Timeline.Item>
            ))}
            {groups.map((delivery) => (
              <Timeline.Item
                key={`group ${delivery.group}`}
                bullet={<PeopleIcon size={13} />}
                color={colourOf(delivery.state)}
              >
                <DeliveryDetails delivery={delivery} />
              </Timeline.Item>
            ))}
            {groups.length === 0 && (
              <Timeline.Item bullet={<PeopleIcon size={13} />} color="gray" c="dimmed">
                No group has been offered it
              </Timeline.Item>
            )}
          </Timeline>
        )}
      </Loaded>
    </Panel>
  );
}
