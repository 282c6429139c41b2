import { Fragment } from "react";
import { useLive } from "@/api/client";
import { useSession } from "@/api/session";
import { compact, duration } from "@/text/format";
import { SECTIONS, type Section } from "./pages";
import { href } from "./place";

export function SideBar({ current }: { current?: Section }) {
  const session = useSession();
  const status = useLive("get", "/v1/status", {}, { enabled: session.monitor }).data;
  let heading: string | undefined;
  return (
    <nav className="side" aria-label="Pages">
      <a className="brand" href={href("")}>
        <img src="icon.svg" alt="" width={26} />
        Settle
      </a>
      {SECTIONS.map((section) => {
        // A heading stands over the first of its entries that this user may see.
        const above = section.heading ?? heading;
        heading = session[section.needs] ? undefined : above;
        if (!session[section.needs]) return null;
        const count = (status && section.count?.(status)) ?? 0;
        return (
          <Fragment key={section.path}>
            {above && <h2>{above}</h2>}
            <a
              className="entry"
              href={href(section.path)}
              aria-current={section === current ? "page" : undefined}
            >
              <section.icon />
              {section.label}
              {count > 0 && <span className="count">{compact(count)}</span>}
            </a>
          </Fragment>
        );
      })}
      {status && (
        <footer>
          {status.cluster}
          <br />
          Version {status.version}, up {duration(status.uptime_ms)}
        </footer>
      )}
    </nav>
  );
}
