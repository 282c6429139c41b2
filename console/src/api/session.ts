import { createContext, use } from "react";
import type { Schema } from "./client";

export const SessionContext = createContext<Schema["Session"] | null>(null);

export function useSession(): Schema["Session"] {
  const session = use(SessionContext);
  if (!session) throw new Error("useSession() needs a Gate above it");
  return session;
}
