import { DEFAULT_QUOTING, type Quoting } from "@skapi/guard/quoting";
import type { Authority } from "@skapi/protocol/authority";
import { Permissions } from "@skapi/protocol/control/permissions";
import type { Skill } from "@skapi/skill/skill";
import type { Tables } from "../store/store.ts";

/** What the owner approved. Stored as JSON. */
export interface Approved {
  digest: string;
  authority: Authority;
  files: [path: string, digest: string][];
}

/** What the owner has decided about one pinned skill. */
export interface Decided {
  /** Undefined leaves it to the front matter. */
  hidden: boolean | undefined;
  approved: Approved | undefined;
  permissions: Permissions;
  quoting: Quoting;
}

interface Row {
  hidden: number | null;
  approval: string | null;
  permissions: string | null;
  quoting: string | null;
}

/** The tables with a `skill` column whose rows belong to a pinned skill, and follow its renames. */
const FOLLOWING = [
  "skill_settings",
  "ledgers",
  "alerts",
  "strikes",
  "quarantine_ends",
  "withheld",
  "prices",
  "sessions",
  "called_versions",
];

export class Decisions {
  readonly #tables: Tables;

  constructor(tables: Tables) {
    this.#tables = tables;
  }

  about(name: string): Decided {
    const { hidden = null, approval = null, quoting, permissions } = this.#row(name) ?? {};
    return {
      hidden: hidden === null ? undefined : hidden === 1,
      approved: approval === null ? undefined : (JSON.parse(approval) as Approved),
      quoting: quoting ? (JSON.parse(quoting) as Quoting) : DEFAULT_QUOTING,
      permissions: Permissions.parse(JSON.parse(permissions ?? "{}")),
    };
  }

  has(name: string): boolean {
    return this.#row(name) !== undefined;
  }

  hide(name: string, hidden: boolean): void {
    this.#set(name, "hidden", Number(hidden));
  }

  approve(name: string, { digest, authority, files }: Skill): void {
    const approved: Approved = { digest, authority, files: [...files] };
    this.#set(name, "approval", JSON.stringify(approved));
  }

  permit(name: string, permissions: Permissions): void {
    this.#set(name, "permissions", JSON.stringify(permissions));
  }

  setQuoting(name: string, quoting: Quoting): void {
    this.#set(name, "quoting", JSON.stringify(quoting));
  }

  /** What stood under the new name was about another skill. Only a hiding is safe to keep. */
  rename(from: string, to: string): void {
    const wasHidden = this.about(to).hidden === true;
    for (const table of FOLLOWING) {
      this.#tables.run(`DELETE FROM ${table} WHERE skill = ?`, to);
      this.#tables.run(`UPDATE ${table} SET skill = ? WHERE skill = ?`, to, from);
    }
    if (wasHidden) this.hide(to, true);
  }

  #row(name: string): Row | undefined {
    return this.#tables.get<Row>("SELECT * FROM skill_settings WHERE skill = ?", name);
  }

  #set(name: string, column: keyof Row, value: string | number): void {
    this.#tables.run(
      `INSERT INTO skill_settings (skill, ${column}) VALUES (?, ?)
         ON CONFLICT DO UPDATE SET ${column} = excluded.${column}`,
      name,
      value,
    );
  }
}
