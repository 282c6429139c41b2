import { api, at, type Schema } from "@/api/client";
import { Action } from "@/components/Action";
import { Empty } from "@/components/Empty";
import { Listing } from "@/components/Listing";
import { Page } from "@/components/Page";
import type { Column } from "@/components/Table";
import { Link, MessageLink, nameOfMessage, State, Time } from "@/components/Values";

export function Decide({ id, message }: { id: string; message: string }) {
  return (
    <>
      <Action
        small
        audited
        label="Commit"
        title={`Commit the transaction of ${message}`}
        run={(form) =>
          api.POST("/v1/transactions/{id}/commit", { ...at({ id }), body: form.signature })
        }
        done="The transaction was committed"
      >
        Its message is delivered. Make sure that the producer's own transaction committed: the first
        decision stands.
      </Action>
      <Action
        small
        danger
        audited
        label="Roll back"
        title={`Roll back the transaction of ${message}`}
        run={(form) =>
          api.POST("/v1/transactions/{id}/rollback", { ...at({ id }), body: form.signature })
        }
        done="The transaction was rolled back"
      >
        Its message is never delivered. Make sure that the producer's own transaction failed: the
        first decision stands.
      </Action>
    </>
  );
}

const COLUMNS: Column<Schema["Transaction"]>[] = [
  {
    title: "Message",
    cell: (row) => <MessageLink position={row.id} keys={row.keys} id={row.message_id} />,
  },
  { title: "Topic", cell: (row) => <Link to="topics" name={row.topic} /> },
  { title: "Producer group", cell: (row) => row.producer_group },
  { title: "Opened", cell: (row) => <Time at={row.opened_at} /> },
  {
    title: "Next check",
    cell: (row) =>
      row.parked_id ? (
        <Link to="parked" name={row.parked_id}>
          <State state="parked" />
        </Link>
      ) : (
        <Time at={row.next_check_at} />
      ),
  },
  {
    title: "Actions",
    kind: "actions",
    cell: (row) => <Decide id={row.id} message={nameOfMessage(row)} />,
  },
];

export function Transactions() {
  return (
    <Page title="Transactions" about="Messages whose producer has yet to commit or roll back.">
      <Listing
        path="/v1/transactions"
        columns={COLUMNS}
        empty={
          <Empty title="No open transactions">
            If a producer leaves one open, you can decide it here.
          </Empty>
        }
      />
    </Page>
  );
}
