import { DEFAULT_QUOTING, type Quoting } from "@skapi/guard/quoting";
import type { Authority } from "@skapi/protocol/authority";
import { Permissions } from "@skapi/protocol/control/permissions";
import type { Tier } from "@skapi/protocol/tier";
import type { Skill } from "@skapi/skill/skill";
import type { Tables } from "../../shared/store/store.ts";

/** What the owner approved. Stored as JSON. */
export interface Approved {
  digest: string;
  authority: Authority;
  files: [path: string, digest: string][];
  /** As its front matter had them. An approval of release 1 or 2 has neither. */
  hidden?: boolean;
  minTier?: Tier;
  /** The key of its snapshot, for as long as that may be served in place of an edit. */
  snapshot?: string | undefined;
}

/** What the owner has decided about one tied skill. */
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

/** Where the hiding of a folder is kept while it has no id, since it waits to be approved. */
export function untiedId(place: string): string {
  return `at ${place}`;
}

/** By each skill's id. */
export class Decisions {
  readonly #tables: Tables;

  constructor(tables: Tables) {
    this.#tables = tables;
  }

  about(id: string): Decided {
    const { hidden = null, approval = null, quoting, permissions } = this.#row(id) ?? {};
    return {
      hidden: hidden === null ? undefined : hidden === 1,
      approved: approval === null ? undefined : (JSON.parse(approval) as Approved),
      quoting: quoting ? (JSON.parse(quoting) as Quoting) : DEFAULT_QUOTING,
      permissions: Permissions.parse(JSON.parse(permissions ?? "{}")),
    };
  }

  has(id: string): boolean {
    return this.#row(id) !== undefined;
  }

  hide(id: string, hidden: boolean): void {
    this.#set(id, "hidden", Number(hidden));
  }

  approve(id: string, { digest, authority, files, hidden, view }: Skill, snapshot: string): void {
    const approved: Approved = {
      digest,
      authority,
      files: [...files],
      hidden,
      minTier: view.minTier,
      snapshot,
    };
    this.#set(id, "approval", JSON.stringify(approved));
  }

  /** By id, the snapshot of each approval that has one. */
  snapshots(): Map<string, string> {
    const rows = this.#tables.all<{ skill: string; key: string }>(
      "SELECT skill, approval ->> 'snapshot' AS key FROM skill_settings WHERE key IS NOT NULL",
    );
    return new Map(rows.map(({ skill, key }) => [skill, key]));
  }

  /** Whether a skill may bring in one of this name, or a version in a snapshot calls it. */
  isCalled(name: string): boolean {
    const sql = "SELECT 1 FROM skill_settings, json_each(permissions, '$.skills') WHERE value = ?";
    if (this.#tables.get(sql, name) !== undefined) return true;
    return this.snapshots()
      .keys()
      .flatMap((id) => [this.about(id).approved?.authority ?? []].flat())
      .some(({ skills, tolerate }) => [...skills, ...tolerate.skills].includes(name));
  }

  setSnapshot(id: string, snapshot: string | undefined): void {
    const { approved } = this.about(id);
    if (approved === undefined || approved.snapshot === snapshot) return;
    this.#set(id, "approval", JSON.stringify({ ...approved, snapshot }));
  }

  permit(id: string, permissions: Permissions): void {
    this.#set(id, "permissions", JSON.stringify(permissions));
  }

  setQuoting(id: string, quoting: Quoting): void {
    this.#set(id, "quoting", JSON.stringify(quoting));
  }

  forget(id: string): void {
    for (const table of ["skill_settings", "prices", "alerts", "quarantine_ends", "sessions"])
      this.#tables.run(`DELETE FROM ${table} WHERE skill = ?`, id);
  }

  #row(id: string): Row | undefined {
    return this.#tables.get<Row>("SELECT * FROM skill_settings WHERE skill = ?", id);
  }

  #set(id: string, column: keyof Row, value: string | number): void {
    this.#tables.run(
      `INSERT INTO skill_settings (skill, ${column}) VALUES (?, ?)
         ON CONFLICT DO UPDATE SET ${column} = excluded.${column}`,
      id,
      value,
    );
  }
}
