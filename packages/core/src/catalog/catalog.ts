import { realpathSync } from "node:fs";
import { basename, dirname } from "node:path";
import type { Authority } from "@skapi/protocol/authority";
import { byName, cardHash, type SkillView } from "@skapi/protocol/view";
import type { Skill } from "@skapi/skills/skill";
import type { Audit } from "../records/audit.ts";
import type { Store } from "../store/store.ts";
import { access, type Offering } from "../trust/access.ts";
import type { Standing } from "../trust/standing.ts";
import type { Fault, Loaded } from "./sources.ts";

export interface Entry extends Offering {
  /** Undefined when it is broken. */
  skill: Skill | undefined;
  path: string | undefined;
  problem: string | undefined;
}

export interface Card {
  cardHash: string;
  skills: SkillView[];
}

/** What the owner approved. Stored as JSON. */
export interface Approved {
  digest: string;
  authority: Authority;
  files: [path: string, digest: string][];
}

export function brokenEntry({ name, path, problem }: Fault): Entry {
  return {
    name,
    state: "broken",
    hidden: true,
    minTier: "PRIVILEGED",
    skill: undefined,
    path,
    problem,
  };
}

/** A skill that does not load has no snapshot to name its folder. */
function folderOf(path: string): string {
  return /^skill\.md$/i.test(basename(path)) ? dirname(path) : path;
}

/** The loaded skills by name, with the owner's settings laid over them. */
export class Catalog {
  readonly #home: string;
  readonly #store: Store;
  readonly #audit: Audit;
  #loaded: Loaded[] = [];
  #entries = new Map<string, Entry>();
  #clashes: Entry[] = [];
  #cards = new WeakMap<Standing, Card>();
  /** Replaced, never changed, so that a running call keeps the ones that it started with. */
  served: ReadonlyMap<string, Skill> = new Map();
  reserved: readonly string[] = [];
  roots: readonly string[] = [];

  constructor(homeDir: string, store: Store, audit: Audit) {
    this.#home = realpathSync(homeDir);
    this.#store = store;
    this.#audit = audit;
  }

  find(name: string): Entry | undefined {
    return this.#entries.get(name);
  }

  /** One for each name. */
  entries(): Entry[] {
    return [...this.#entries.values()].toSorted(byName);
  }

  /** Also those that lost their name to another. */
  everything(): Entry[] {
    return [...this.#entries.values(), ...this.#clashes].toSorted(byName);
  }

  cardFor(standing: Standing): Card {
    let card = this.#cards.get(standing);
    if (card === undefined) {
      const skills = this.entries().flatMap((entry) =>
        entry.skill && access(standing, entry).open ? entry.skill.view : [],
      );
      this.#cards.set(standing, (card = { cardHash: cardHash(skills), skills }));
    }
    return card;
  }

  approved(name: string): Approved | undefined {
    const { approval } = this.#settings(name);
    return approval ? (JSON.parse(approval) as Approved) : undefined;
  }

  approve({ view, digest, authority, files }: Skill): void {
    const approval: Approved = { digest, authority, files: [...files] };
    this.#set(view.name, "approval", JSON.stringify(approval), "approved");
  }

  hide(name: string, hidden: boolean): void {
    this.#set(name, "hidden", Number(hidden), hidden ? "hidden" : "exposed");
  }

  update(loaded: Loaded[], roots: readonly string[]): void {
    const before = this.#entries;
    const entries = new Map<string, Entry>();
    const clashes: Entry[] = [];
    for (const entry of this.#candidates(loaded)) {
      const holder = entries.get(entry.name);
      if (holder === undefined) {
        entries.set(entry.name, entry);
      } else {
        const problem =
          entry.problem ?? `Its name is taken by ${holder.path ?? "another skill"}. Rename one.`;
        clashes.push(brokenEntry({ ...entry, problem }));
      }
    }
    this.#loaded = loaded;
    this.roots = roots;
    this.#entries = entries;
    this.#clashes = clashes;
    this.#cards = new WeakMap();
    this.served = new Map(
      entries
        .values()
        .flatMap(({ name, state, skill }) => (skill && state === "served" ? [[name, skill]] : [])),
    );
    const places = [...entries.values(), ...clashes].flatMap(
      ({ skill, path }) => skill?.folder ?? (path && !skill ? folderOf(path) : path) ?? [],
    );
    this.reserved = [this.#home, ...places];
    this.#logChanges(before);
  }

  /** A file that two served paths reach counts once, and stays in the sandbox if either says so. */
  #candidates(loaded: Loaded[]): Entry[] {
    const byFile = new Map<unknown, Entry>();
    for (const { skills, faults } of loaded) {
      for (const entry of [
        ...skills.map((skill) => this.#entryOf(skill)),
        ...faults.map(brokenEntry),
      ]) {
        const file = entry.path ?? entry;
        if (byFile.get(file)?.skill?.sandboxed !== true) byFile.set(file, entry);
      }
    }
    return [...byFile.values()];
  }

  #entryOf(skill: Skill): Entry {
    const { name, minTier } = skill.view;
    const { hidden } = this.#settings(name);
    const waits = skill.needsApproval && this.approved(name)?.digest !== skill.digest;
    return {
      name,
      state: waits ? "unapproved" : "served",
      hidden: hidden === null ? skill.hidden : hidden === 1,
      minTier,
      skill,
      path: skill.path,
      problem: undefined,
    };
  }

  #settings(name: string): { hidden: number | null; approval: string | null } {
    const sql = "SELECT hidden, approval FROM skill_settings WHERE skill = ?";
    return this.#store.get(sql, name) ?? { hidden: null, approval: null };
  }

  #set(skill: string, column: "hidden" | "approval", value: string | number, reason: string): void {
    this.#store.run(
      `INSERT INTO skill_settings (skill, ${column}) VALUES (?, ?)
         ON CONFLICT DO UPDATE SET ${column} = excluded.${column}`,
      skill,
      value,
    );
    this.#audit.record({ event: "skill", skill, reason });
    this.update(this.#loaded, this.roots);
  }

  #logChanges(before: Map<string, Entry>): void {
    for (const [skill, old] of before) {
      const now = this.#entries.get(skill);
      if (now?.skill === old.skill && now?.problem === old.problem) continue;
      const reasons = {
        served: "reloaded",
        unapproved: "changed: it waits for approval",
        broken: `stopped: ${now?.problem}`,
      };
      this.#audit.record({
        event: "skill",
        skill,
        reason: now ? reasons[now.state] : "no longer served",
      });
    }
  }
}
