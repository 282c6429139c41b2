import {
  ArchiveIcon,
  ClockIcon,
  DatabaseIcon,
  GitCommitIcon,
  KeyIcon,
  LockIcon,
  LogIcon,
  MailIcon,
  PeopleIcon,
  PulseIcon,
  ServerIcon,
  StackIcon,
  WebhookIcon,
  type Icon,
} from "@primer/octicons-react";
import type { ComponentType } from "react";
import type { Schema } from "@/api/client";
import { Audit } from "@/pages/Audit";
import { Callback } from "@/pages/callbacks/Callback";
import { Callbacks } from "@/pages/callbacks/Callbacks";
import { Cluster } from "@/pages/Cluster";
import { ConsumerGroup } from "@/pages/groups/ConsumerGroup";
import { Groups } from "@/pages/groups/Groups";
import { Locks } from "@/pages/Locks";
import { Message } from "@/pages/messages/Message";
import { Messages } from "@/pages/messages/Messages";
import { Outboxes } from "@/pages/Outboxes";
import { concernsOf } from "@/pages/overview/concerns";
import { Overview } from "@/pages/overview/Overview";
import { Parked } from "@/pages/parked/Parked";
import { ParkedEntry } from "@/pages/parked/ParkedEntry";
import { Timers } from "@/pages/Timers";
import { Topic } from "@/pages/topics/Topic";
import { Topics } from "@/pages/topics/Topics";
import { Transactions } from "@/pages/Transactions";
import { User } from "@/pages/users/User";
import { Users } from "@/pages/users/Users";

/** An entry of the side bar. With the parameter `name`, its path shows one item of its list. */
export interface Section {
  path: string;
  label: string;
  icon: Icon;
  /** It starts a new part of the side bar. */
  heading?: string;
  needs: "monitor" | "admin";
  List: ComponentType;
  Item?: ComponentType<{ name: string }>;
  /** How many things there need a person. */
  count?: (status: Schema["Status"]) => number;
}

// prettier-ignore
export const SECTIONS: Section[] = [
  { path: "",             label: "Overview",     icon: PulseIcon,     needs: "monitor", List: Overview,
    count: (status) => concernsOf(status).length },
  { path: "topics",       label: "Topics",       icon: StackIcon,     needs: "monitor", List: Topics, Item: Topic,
    heading: "Traffic" },
  { path: "groups",       label: "Groups",       icon: PeopleIcon,    needs: "monitor", List: Groups, Item: ConsumerGroup,
    count: (status) => status.stuck_group_count },
  { path: "messages",     label: "Messages",     icon: MailIcon,      needs: "admin",   List: Messages, Item: Message },
  { path: "parked",       label: "Parked",       icon: ArchiveIcon,   needs: "admin",   List: Parked, Item: ParkedEntry,
    heading: "Waiting", count: (status) => status.parked },
  { path: "timers",       label: "Timers",       icon: ClockIcon,     needs: "monitor", List: Timers },
  { path: "transactions", label: "Transactions", icon: GitCommitIcon, needs: "monitor", List: Transactions },
  { path: "outboxes",     label: "Outboxes",     icon: DatabaseIcon,  needs: "monitor", List: Outboxes,
    heading: "Services" },
  { path: "callbacks",    label: "Callbacks",    icon: WebhookIcon,   needs: "admin",   List: Callbacks, Item: Callback },
  { path: "locks",        label: "Locks",        icon: LockIcon,      needs: "monitor", List: Locks },
  { path: "cluster",      label: "Cluster",      icon: ServerIcon,    needs: "monitor", List: Cluster,
    heading: "Server" },
  { path: "users",        label: "Users",        icon: KeyIcon,       needs: "admin",   List: Users, Item: User },
  { path: "audit",        label: "Audit trail",  icon: LogIcon,       needs: "admin",   List: Audit },
];
