import { Component, type ReactNode } from "react";
import { Empty } from "@/components/Empty";

/** Keeps a fault in one page from taking the whole console with it. */
export class Boundary extends Component<{ children: ReactNode }, { fault?: string }> {
  override state: { fault?: string } = {};

  static getDerivedStateFromError(error: unknown) {
    return { fault: String(error) };
  }

  override render() {
    const { fault } = this.state;
    if (fault === undefined) return this.props.children;
    return (
      <Empty title="This page could not be shown">
        If the server has been upgraded, reload the console. {fault}
      </Empty>
    );
  }
}
