import { useSyncExternalStore } from "react";

// All that says what is on show is in the address's fragment, so that any view can be linked to.
// Names go in its query, where any character is safe.

export type Parameters = Partial<Record<string, string>>;

export function href(page: string, parameters: Parameters = {}): string {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(parameters)) if (value) query.set(name, value);
  return query.size > 0 ? `#/${page}?${query.toString()}` : `#/${page}`;
}

export function go(page: string, parameters?: Parameters): void {
  history.pushState(null, "", href(page, parameters));
  announce();
}

// A browser would do so later, and a field that shows a parameter would lose its caret.
const announce = () => dispatchEvent(new Event("hashchange"));

function subscribe(listener: () => void) {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}

function parse(fragment: string) {
  const [, page = "", query] = /^#\/([^?]*)(.*)/.exec(fragment) ?? [];
  const parameters: Parameters = Object.fromEntries(new URLSearchParams(query));
  return { page, parameters };
}

export function usePlace() {
  return parse(useSyncExternalStore(subscribe, () => location.hash));
}

/** Changes some parameters of this page, and adds nothing to the browser's history. */
export function refine(changes: Parameters): void {
  const { page, parameters } = parse(location.hash);
  history.replaceState(null, "", href(page, { ...parameters, ...changes }));
  announce();
}
