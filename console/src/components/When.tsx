import { Group, NativeSelect, TextInput } from "@mantine/core";
import { localTime } from "@/text/format";

const AGES = {
  "5m": "5 minutes ago",
  "1h": "An hour ago",
  "6h": "6 hours ago",
  "24h": "A day ago",
  "7d": "A week ago",
};

interface Props {
  label: string;
  /** An age, a time, or one of `ends`. */
  value: string;
  onChange: (value: string) => void;
  /** Choices beside the ages, by their values. */
  ends: Record<string, string>;
}

export function When({ label, value, onChange, ends }: Props) {
  const exact = /^\d{4}-/.test(value) && !isNaN(Date.parse(value));
  const choices = { ...(!exact && { [value]: value }), ...AGES, ...ends, exact: "At a time…" };
  const pick = (time: string | number) => {
    const date = new Date(time);
    if (date.getFullYear() <= 9999) onChange(date.toISOString());
  };
  return (
    <Group gap="xs" align="end" wrap="nowrap">
      <NativeSelect
        label={label}
        data={Object.entries(choices).map(([each, shown]) => ({ value: each, label: shown }))}
        value={exact ? "exact" : value}
        onChange={({ target }) =>
          target.value === "exact"
            ? pick(localTime(Date.now() - 60_000).replace(" ", "T"))
            : onChange(target.value)
        }
      />
      {exact && (
        <TextInput
          type="datetime-local"
          step={1}
          required
          aria-label={`${label}, in local time`}
          defaultValue={localTime(value).replace(" ", "T")}
          onChange={({ target }) => pick(target.value)}
        />
      )}
    </Group>
  );
}
