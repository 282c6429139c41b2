import { queries } from "@/api/client";
import { go, href, type Parameters } from "@/shell/place";

/** Searches afresh, even for what is on show already. */
export function findMessages(search: Parameters): void {
  if (location.hash !== href("messages", search)) go("messages", search);
  else void queries.invalidateQueries({ queryKey: ["get", "/v1/messages"] });
}
