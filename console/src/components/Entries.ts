import type { SyntheticEvent } from "react";

/** What was entered in a form, by the names of its fields. */
export class Entries {
  private readonly data: FormData;

  constructor(form: HTMLFormElement) {
    this.data = new FormData(form);
  }

  text(name: string): string {
    const value = this.data.get(name);
    return typeof value === "string" ? value : "";
  }

  /** Nothing if it is blank, so that the server's default holds. */
  optional(name: string): string | undefined {
    return this.text(name).trim() || undefined;
  }

  number(name: string): number | undefined {
    return this.optional(name) === undefined ? undefined : Number(this.text(name));
  }

  flag(name: string): boolean {
    return this.data.has(name);
  }

  lines(name: string): string[] {
    const lines = this.text(name).split("\n");
    return lines.map((line) => line.trim()).filter(Boolean);
  }

  words(name: string): string[] {
    return this.text(name).split(/\s+/).filter(Boolean);
  }

  /** The note for the audit trail, as a part of a request. */
  get signature(): { note?: string } {
    return { note: this.optional("note") };
  }
}

export function onSubmit(handle: (form: Entries) => void) {
  return (event: SyntheticEvent<HTMLFormElement>) => {
    event.preventDefault();
    handle(new Entries(event.currentTarget));
  };
}
