import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Catalog } from "@skapi/core/owner/catalog/catalog";
import { offlineCatalog } from "@skapi/core/owner/catalog/offline";
import { loadConfig } from "@skapi/host/home/config";
import type { Config } from "@skapi/host/home/config-schema";
import type { Home } from "@skapi/host/home/home";
import { SkapiError } from "@skapi/protocol/errors";
import { alongside, type Surroundings } from "@skapi/tools/binding";
import { type Loaded, loadSkills } from "@skapi/skill/load";
import type { Skill, SkillFault } from "@skapi/skill/skill";
import type { Readiness } from "@skapi/protocol/control/permissions";
import { readinessOf } from "@skapi/skill/needs/readiness";

export function faultText({ path, problem }: SkillFault): string {
  return problem.includes(path) ? problem : `${path}: ${problem}`;
}

/** Loads skills in this process, with no daemon, as the home would serve and confine them. */
export class LocalSkills {
  readonly config: Config;
  readonly #catalog: Catalog;

  private constructor(config: Config, catalog: Catalog) {
    this.config = config;
    this.#catalog = catalog;
  }

  static async of(home: Home): Promise<LocalSkills> {
    const config = loadConfig(home);
    return new LocalSkills(config, await offlineCatalog(home, config));
  }

  /**
   * Each target is a path, or else a served skill's name. Fails when there is not one skill. Only a
   * skill that the home has tied gets the owner's settings.
   */
  async load(targets: string[], unsandboxed: boolean): Promise<Loaded> {
    const paths = targets.map((one) => (existsSync(one) ? one : (this.named(one)?.place ?? one)));
    const isUnsandboxed = (place: string): boolean =>
      unsandboxed || this.#tiedAt(place)?.configured.unsandboxed === true;
    const options = { config: this.config, isUnsandboxed };
    const loaded = await Promise.all(paths.map((path) => loadSkills(resolve(path), options)));
    const skills = loaded.flatMap((one) => one.skills).map((one) => this.#asServed(one));
    const faults = loaded.flatMap((one) => one.faults);
    if (skills.length > 0) return { skills, faults };
    throw new SkapiError("BAD_SKILL", faults.map(faultText).join("\n"));
  }

  async one(path: string, unsandboxed: boolean): Promise<Skill> {
    const { skills } = await this.load([path], unsandboxed);
    const [skill, second] = skills;
    if (skill !== undefined && second === undefined) return skill;
    const message = `${path} holds ${skills.length} skills. Name one, such as ${skill?.path}`;
    throw new SkapiError("USAGE", message);
  }

  /** The skill that the home serves under a name, and whether it is approved. */
  named(name: string): { place: string; served: Skill | undefined } | undefined {
    const entry = this.#catalog.find(name);
    // An owner who tries a skill wants to see what an edit does, before approving it.
    const { skill, path, state } = entry?.edit ?? entry ?? {};
    const place = skill?.folder === undefined ? path : skill.place;
    return place === undefined
      ? undefined
      : { place, served: state === "served" ? skill : undefined };
  }

  /** The home's own, with `skill` and those at the paths `others` beside what it serves. */
  async surroundings(skill: Skill, others: string[] = []): Promise<Surroundings> {
    const { skills } = others.length > 0 ? await this.load(others, false) : { skills: [] };
    return alongside(this.#catalog.surroundings, [...skills, skill]);
  }

  /** As if `beside` were served too. */
  readiness(skill: Skill, beside: readonly Skill[]): Promise<Readiness> {
    const { jailStore, judgements, surroundings } = this.#catalog;
    const { served } = alongside(surroundings, beside);
    const servers = [...this.config.mcp_servers.keys()];
    return readinessOf(skill, { jailStore, judgements, served, servers });
  }

  isServed({ place }: Skill): boolean {
    return this.#tiedAt(place) !== undefined;
  }

  /** Says so when `config.yaml` has settings for a skill's name that are not this skill's. */
  unusedSettings({ view: { name }, place }: Skill): string[] {
    if (!this.config.skills.has(name) || this.#tiedAt(place)?.name === name) return [];
    return [
      `skills.${name} in config.yaml is not used: this home does not serve ${name} from here.`,
    ];
  }

  /** Its own folder does not say whether it is served with its plugin's files. */
  #asServed(skill: Skill): Skill {
    const entry = this.#catalog.find(this.#tiedAt(skill.place)?.name ?? "");
    const { loaded } = entry?.edit ?? entry ?? {};
    const lacksPlugin = !skill.plugin && loaded?.plugin && loaded.place === skill.place;
    return this.#catalog.asTied(lacksPlugin ? loaded : skill);
  }

  #tiedAt(
    place: string | undefined,
  ): { name: string; configured: Skill["configured"] } | undefined {
    const { ties } = this.#catalog.registry;
    const tie = ties.at(place);
    return tie && { name: tie.name, configured: ties.configured(tie.name, tie) };
  }
}
