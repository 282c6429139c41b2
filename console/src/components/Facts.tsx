import { Fragment, type ReactNode } from "react";
import { Columns } from "./Page";

export type Fact = [name: string, value: ReactNode];

/** Leaves out those with no value. */
export function Facts({ facts }: { facts: Fact[] }) {
  return (
    <dl className="facts">
      {facts
        .filter(([, value]) => value !== undefined && value !== "")
        .map(([name, value], index) => (
          <Fragment key={index}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
    </dl>
  );
}

export function Figures({ figures }: { figures: [name: string, value: string, link?: string][] }) {
  return (
    <Columns least="8rem">
      {figures.map(([name, value, link]) => {
        const Tile = link ? "a" : "div";
        return (
          <Tile key={name} className="figure" href={link}>
            {name}
            <strong>{value}</strong>
          </Tile>
        );
      })}
    </Columns>
  );
}
