import type { Schema } from "@/api/client";
import { number, words } from "@/text/format";

/** What this copy of a message was made for. */
export function placeOf({ place, group, queue, offset, trimmed }: Schema["MessageRow"]): string {
  if (group !== undefined) return `${words(place)} of ${group}`;
  if (queue === undefined || offset === undefined) return words(place);
  return `Queue ${queue}, offset ${number(offset)}${trimmed ? ", trimmed" : ""}`;
}
