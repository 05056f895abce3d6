import type { Status } from "@skapi/protocol/control/records";
import { createContext } from "preact";
import { useContext } from "preact/hooks";

export const StatusContext = createContext<Status>(undefined as never);

/** The latest status. A dialog reads it here, since its props stay as they were when it opened. */
export function useStatus(): Status {
  return useContext(StatusContext);
}
