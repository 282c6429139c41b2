import { NativeSelect } from "@mantine/core";
import { keepPreviousData } from "@tanstack/react-query";
import { requestCure, useLive, type Schema } from "@/api/client";
import { Action } from "@/components/Action";
import { Finding } from "@/components/Finding";
import { Loaded } from "@/components/Loaded";
import { Panel } from "@/components/Page";
import { colourOf, MessageLink } from "@/components/Values";
import { refine, usePlace } from "@/shell/place";
import { words } from "@/text/format";

const PATIENCES = [
  { value: "0", label: "Blocked at once" },
  { value: "5", label: "Blocked after 5 s" },
  { value: "30", label: "Blocked after 30 s" },
  { value: "300", label: "Blocked after 5 min" },
];

function Cause({ finding }: { finding: Schema["Finding"] }) {
  const { kind, detail, cure, action, message } = finding;
  const title = message ? (
    <>
      Blocked by <MessageLink {...message} />
    </>
  ) : (
    words(kind)
  );
  // Of the cures, only resuming a callback leaves no audit row.
  const audited = kind !== "callback_paused";
  return (
    <Finding colour={colourOf(kind)} title={title} detail={detail} cure={cure}>
      {action && (
        <Action
          primary
          audited={audited}
          label={action.label}
          title={action.label}
          run={(form) => requestCure(action, form.signature)}
          done="The cure was applied"
        >
          {detail}
          {message && " The message will wait among the parked entries, where it can be retried."}
        </Action>
      )}
    </Finding>
  );
}

export function Diagnosis({ group }: { group: string }) {
  const patience = usePlace().parameters.patience ?? "30";
  const query = useLive(
    "get",
    "/v1/groups/{group}/diagnosis",
    { params: { path: { group }, query: { stuck_after_ms: Number(patience) * 1000 } } },
    { placeholderData: keepPreviousData },
  );
  const chooser = (
    <NativeSelect
      size="xs"
      aria-label="When a queue that does not move counts as blocked"
      data={PATIENCES}
      value={patience}
      onChange={(event) => refine({ patience: event.target.value })}
    />
  );
  return (
    <Panel title="Diagnosis" tools={chooser}>
      <Loaded query={query}>
        {({ findings }) =>
          findings.length === 0 ? (
            <Finding colour="teal" title="Not stuck" detail="Nothing holds this group back." />
          ) : (
            findings.map((finding, index) => <Cause key={index} finding={finding} />)
          )
        }
      </Loaded>
    </Panel>
  );
}
