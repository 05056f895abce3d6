import type { Config, SkillConfig } from "@skapi/host/home/config-schema";
import type { Skill } from "@skapi/skill/skill";
import type { Tables } from "../../shared/store/store.ts";

/** By what a skill is known again when both its path and its name have changed. */
export interface Likeness {
  /** Its folder's inode and birth time, which a rename keeps. */
  node: string;
  /** A digest of all but its front matter, which a copy or a checkout keeps. */
  content: string;
}

/** A skill chooses its own name. This is the home's record of which skill a name means. */
export interface NameTie extends Likeness {
  /** What records call the skill. It stays through renames and moves, and is never used again. */
  id: string;
  name: string;
  /** Null for a closure or an MCP server's tool, whose name the owner has written. */
  place: string | null;
  /** The name that it had before a rename, for as long as `config.yaml` still uses that. */
  configuredAs: string | null;
}

const NOTHING_CONFIGURED: SkillConfig = {};

/** The table of ties, held in memory and written through. */
export class NameTies {
  readonly #tables: Tables;
  readonly #configured: Config["skills"];
  readonly #byName = new Map<string, NameTie>();
  readonly #byPlace = new Map<string | null | undefined, NameTie>();
  /** By id, also for the skills whose name another has taken since. */
  readonly #names: Map<string, string>;

  constructor(tables: Tables, configured: Config["skills"]) {
    this.#tables = tables;
    this.#configured = configured;
    const ids = tables.all<{ id: string; name: string }>("SELECT id, name FROM skill_ids");
    this.#names = new Map(ids.map(({ id, name }) => [id, name]));
    const sql =
      "SELECT id, name, place, node, content, configured_as AS configuredAs FROM name_pins";
    for (const tie of tables.all<NameTie>(sql)) {
      const isOutdated = tie.configuredAs !== null && !configured.has(tie.configuredAs);
      if (isOutdated) this.save({ ...tie, configuredAs: null });
      else this.#index(tie);
    }
  }

  all(): NameTie[] {
    return [...this.#byName.values()];
  }

  named(name: string): NameTie | undefined {
    return this.#byName.get(name);
  }

  at(place: string | undefined): NameTie | undefined {
    return this.#byPlace.get(place);
  }

  /** The id of the skill that has a name, or of the next that will be tied to it. */
  idOf(name: string): string {
    let id = this.#byName.get(name)?.id;
    for (let number = 1; id === undefined; number++) {
      const next = number === 1 ? name : `${name}#${number}`;
      if (!this.#names.has(next)) id = next;
    }
    return id;
  }

  /** What a loaded skill's records are kept under, whatever has been renamed since it was loaded. */
  idOfSkill({ place, view }: Pick<Skill, "place" | "view">): string {
    return this.at(place)?.id ?? this.idOf(view.name);
  }

  nameOf(id: string): string {
    return this.#names.get(id) ?? id.replace(/#\d+$/, "");
  }

  /** The key in `config.yaml` that a skill has once it is `name`, going on from `tie` if given. */
  configKey(name: string, tie: NameTie | undefined): string | undefined {
    const isItsOwn = (key: string): boolean =>
      this.#configured.has(key) &&
      (key === tie?.name || !this.#byName.has(key)) &&
      this.all().every((other) => other === tie || other.configuredAs !== key);
    return tie?.configuredAs ?? [tie?.name ?? name, name].find(isItsOwn);
  }

  configured(name: string, tie: NameTie | undefined): SkillConfig {
    const key = this.configKey(name, tie);
    return (key !== undefined && this.#configured.get(key)) || NOTHING_CONFIGURED;
  }

  save(tie: NameTie): NameTie {
    const { id, name, place, node, content, configuredAs } = tie;
    this.#forget(name);
    const sql = "REPLACE INTO name_pins VALUES (?, ?, ?, ?, ?, ?)";
    this.#tables.run(sql, name, place, node, content, configuredAs, id);
    this.#tables.run("REPLACE INTO skill_ids VALUES (?, ?)", id, name);
    this.#names.set(id, name);
    this.#index(tie);
    return tie;
  }

  drop(name: string): void {
    this.#forget(name);
    this.#tables.run("DELETE FROM name_pins WHERE name = ?", name);
  }

  #index(tie: NameTie): void {
    this.#byName.set(tie.name, tie);
    if (tie.place !== null) this.#byPlace.set(tie.place, tie);
  }

  #forget(name: string): void {
    this.#byPlace.delete(this.#byName.get(name)?.place);
    this.#byName.delete(name);
  }
}
