import type { Symlink } from "@skapi/jail/jail";
import type { ViewEntry } from "@skapi/protocol/control/command-view";

/** What a job's commands see. Stored as JSON. Every path is full, and is the same in the jail. */
export interface CommandPlan {
  root: string;
  userHome: string;
  env: Record<string, string>;
  /** Real paths. A toolchain counts as a dependency. */
  shown: (ViewEntry & { isDependency: boolean })[];
  concealed: string[];
  symlinks: Symlink[];
  /** Files of the project that were not sent, and of which no copy may be seen. */
  keptBack: string[];
  leftOut: ViewEntry[];
  suggested: ViewEntry[];
}
