import { Group, Textarea, TextInput } from "@mantine/core";
import type { Entries } from "./Entries";
import type { Fact } from "./Facts";

type Values = Partial<Record<string, string>>;

/** An attribute that has a field of its own. */
export interface Known {
  name: string;
  label: string;
  description: string;
  example: string;
}

const linesOf = (values: Values) =>
  Object.entries(values).map(([name, value = ""]) => `${name}=${value}`);

const nameOf = (line: string) => line.replace(/=.*/s, "");

export function attributesFact(values: Values): Fact {
  const lines = linesOf(values).map((line) => (
    <div key={line}>
      <code>{line}</code>
    </div>
  ));
  return ["Attributes", lines.length > 0 ? lines : undefined];
}

export function AttributeFields({ known, values = {} }: { known: Known[]; values?: Values }) {
  const others = linesOf(values).filter((line) => !known.some(({ name }) => name === nameOf(line)));
  return (
    <>
      <Group grow align="end">
        {known.map(({ name, label, description, example }) => (
          <TextInput
            key={name}
            name={name}
            label={label}
            description={description}
            placeholder={`Such as ${example}`}
            defaultValue={values[name]}
          />
        ))}
      </Group>
      <Textarea
        name="attributes"
        label="Other attributes"
        description="NAME=VALUE, one to a line"
        defaultValue={others.join("\n")}
      />
    </>
  );
}

/** Only what was changed, so that an edit leaves alone what someone else has set meanwhile. */
export function attributeEdits(form: Entries, known: Known[], before: Values = {}): string[] {
  const old = linesOf(before);
  const wanted = known
    .filter(({ name }) => form.optional(name))
    .map(({ name }) => `${name}=${form.text(name).trim()}`)
    .concat(form.lines("attributes"));
  const removed = Object.keys(before).filter((name) => !wanted.map(nameOf).includes(name));
  return [...removed.map((name) => `${name}=`), ...wanted.filter((line) => !old.includes(line))];
}

/** Those of `after` that differ from `before`, for the same reason. */
export function changed<Fields extends object>(after: Fields, before: Partial<Fields>) {
  const differs = ([name, value]: [string, unknown]) => before[name as keyof Fields] !== value;
  return Object.fromEntries(Object.entries(after).filter(differs)) as Partial<Fields>;
}
