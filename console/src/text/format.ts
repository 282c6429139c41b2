const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export const number = (value: number) => WHOLE.format(value);

export const compact = (value: number) => COMPACT.format(value);

export const rate = (value: number) => `${number(value)}/s`;

export const yesNo = (value: boolean) => (value ? "Yes" : "No");

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${number(count)} ${count === 1 ? one : many}`;
}

export function bytes(value: number): string {
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
  const power = value < 1 ? 0 : Math.floor(Math.log2(value) / 10);
  return `${number(value / 1024 ** power)} ${units[power] ?? ""}`;
}

/** In its two largest units. */
export function duration(milliseconds: number): string {
  if (milliseconds < 1000) return `${number(milliseconds)} ms`;
  const seconds = Math.floor(milliseconds / 1000);
  const parts = [
    `${Math.floor(seconds / 86_400)} d`,
    `${Math.floor(seconds / 3600) % 24} h`,
    `${Math.floor(seconds / 60) % 60} min`,
    `${seconds % 60} s`,
  ];
  const given = (part: string) => !part.startsWith("0");
  return parts.slice(parts.findIndex(given)).slice(0, 2).filter(given).join(" ");
}

/** In the browser's zone, as 2027-01-04 14:30:00. */
export function localTime(time: string | number): string {
  const date = new Date(time);
  const shifted = new Date(date.getTime() - date.getTimezoneOffset() * 60_000);
  return shifted.toISOString().slice(0, 19).replace("T", " ");
}

/** Makes "Out of retries" of "out_of_retries". */
export function words(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
}
