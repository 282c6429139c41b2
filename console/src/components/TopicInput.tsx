import { Autocomplete, type AutocompleteProps } from "@mantine/core";
import { useUncontrolled } from "@mantine/hooks";
import { keepPreviousData } from "@tanstack/react-query";
import { useState } from "react";
import { useLive } from "@/api/client";

/** Takes any name, and suggests those of the server's topics that match. */
export function TopicInput({ value, defaultValue, onChange, ...props }: AutocompleteProps) {
  const [search, setSearch] = useUncontrolled({ value, defaultValue, onChange, finalValue: "" });
  const [open, setOpen] = useState(false);
  const { data = [] } = useLive(
    "get",
    "/v1/topics",
    { params: { query: { search, limit: 6 } } },
    { enabled: open, refetchInterval: false, placeholderData: keepPreviousData },
  );
  return (
    <Autocomplete
      name="topic"
      label="Topic"
      data={data.map((topic) => topic.name).filter((name) => name !== search)}
      value={search}
      onChange={setSearch}
      onDropdownOpen={() => setOpen(true)}
      onDropdownClose={() => setOpen(false)}
      withScrollArea={false}
      {...props}
    />
  );
}
