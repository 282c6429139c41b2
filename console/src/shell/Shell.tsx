import { useEffect } from "react";
import { useSession } from "@/api/session";
import { Empty } from "@/components/Empty";
import { Boundary } from "./Boundary";
import { SECTIONS, type Section } from "./pages";
import { usePlace } from "./place";
import { SideBar } from "./SideBar";
import { TopBar } from "./TopBar";

function Content({ section, name }: { section?: Section; name?: string }) {
  const session = useSession();
  useEffect(() => {
    scrollTo(0, 0);
  }, []);
  if (!section) return <Empty title="There is no such page" />;
  if (!session[section.needs]) {
    return (
      <Empty title={`This page needs the right “${section.needs}”`}>
        You have {session.rights.join(", ") || "no rights"}. An admin can grant more.
      </Empty>
    );
  }
  return name !== undefined && section.Item ? <section.Item name={name} /> : <section.List />;
}

export function Shell() {
  const { page, parameters } = usePlace();
  const section = SECTIONS.find((each) => each.path === page);
  return (
    <div className="shell">
      <SideBar current={section} />
      <TopBar />
      <main>
        <Boundary key={`${page}?${parameters.name ?? ""}`}>
          <Content section={section} name={parameters.name} />
        </Boundary>
      </main>
    </div>
  );
}
