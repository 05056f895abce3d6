import { basename, dirname, join } from "node:path";
import type { Permissions } from "@skapi/protocol/control/permissions";
import { SkapiError } from "@skapi/protocol/errors";
import { shellWord } from "@skapi/protocol/shell";
import { byName, cardHash, type SkillView } from "@skapi/protocol/view";
import type { Surroundings } from "@skapi/tools/binding";
import { homeAt } from "@skapi/host/home/home";
import { realPath } from "@skapi/host/paths";
import { SKILL_FILE } from "@skapi/skill/loader/find";
import { requirementsOf, runsPrograms } from "@skapi/skill/permissions";
import { isConfined, type Skill } from "@skapi/skill/skill";
import { access } from "../../shared/peers/access.ts";
import type { Standing } from "../../shared/peers/standing.ts";
import { ApprovedVersions, type Keeping } from "./approved.ts";
import { SnapshotFiles } from "./snapshot-files.ts";
import { Snapshots } from "./snapshots.ts";
import {
  brokenEntry,
  type CatalogEntry,
  editSentence,
  type LoadFault,
  type LoadedSource,
} from "./entry.ts";
import type { Registry } from "./registry.ts";
import { passageId, type Quoting } from "@skapi/guard/quoting";
import { nodePackagesFolder } from "@skapi/jail/node-packages";
import { openJail } from "@skapi/jail/open";
import { packagesFolder } from "@skapi/jail/python-packages";
import { pruneStore } from "@skapi/jail/store";

export interface Card {
  cardHash: string;
  skills: SkillView[];
}

/** All that the served paths, the host program and the MCP servers offer now. */
export interface Offered {
  loaded: readonly LoadedSource[];
  roots: readonly string[];
}

/** A skill that does not load has no snapshot to name its folder. */
function closedPaths({ skill, path }: CatalogEntry): string[] {
  if (skill?.folder !== undefined) {
    const { folder, place = folder, plugin } = skill;
    return [...new Set([folder, place, plugin?.root ?? folder])];
  }
  if (path === undefined) return [];
  return [skill === undefined && SKILL_FILE.test(basename(path)) ? dirname(path) : path];
}

function isSame(a: CatalogEntry | undefined, b: CatalogEntry | undefined): boolean {
  return a?.skill === b?.skill && a?.problem === b?.problem;
}

function withoutJail(entry: CatalogEntry, problem: string | undefined): CatalogEntry {
  const { state, skill } = entry;
  const stops = problem !== undefined && state === "served" && skill && runsPrograms(skill);
  return stops ? { ...entry, state: "broken", problem } : entry;
}

/** A skill that two served paths reach counts once, in the sandbox or its plugin if either says so. */
function distinct(loaded: readonly LoadedSource[]): Skill[] {
  const byPlace = new Map<unknown, Skill>();
  for (const skill of loaded.flatMap(({ skills }) => skills)) {
    const other = byPlace.get(skill.place);
    if (other === undefined || !isConfined(other) || (skill.plugin && !other.plugin))
      byPlace.set(skill.place ?? skill, skill);
  }
  return [...byPlace.values()];
}

/** The loaded skills by name, with the owner's decisions laid over them. */
export class Catalog {
  readonly registry: Registry;
  readonly approved: ApprovedVersions;
  readonly snapshots: Snapshots;
  readonly jailStore: string;
  readonly judgements: string;
  readonly #home: string;
  readonly #log: Keeping["log"];
  #offered: Offered = { loaded: [], roots: [] };
  #entries = new Map<string, CatalogEntry>();
  #sorted: CatalogEntry[] = [];
  #everything: CatalogEntry[] = [];
  #jailProblem: string | undefined;
  #cards = new WeakMap<Standing, Card>();
  /** Replaced, never changed, so that a running call keeps the ones that it started with. */
  surroundings: Surroundings;

  constructor(homeDir: string, registry: Registry, keeping: Keeping) {
    this.registry = registry;
    const files = new SnapshotFiles(registry.copies, registry.ties);
    this.approved = new ApprovedVersions(registry, files, keeping, () =>
      this.update(this.#offered),
    );
    this.snapshots = new Snapshots(this, files);
    this.#home = realPath(homeDir);
    this.jailStore = join(this.#home, "jail");
    this.judgements = homeAt(this.#home).judgements;
    this.#log = keeping.log;
    this.surroundings = {
      served: new Map(),
      reserved: [this.#home],
      roots: [],
      jailStore: this.jailStore,
      examMarks: homeAt(this.#home).reviewers,
    };
  }

  find(name: string): CatalogEntry | undefined {
    return this.#entries.get(name);
  }

  /** One for each name. */
  entries(): readonly CatalogEntry[] {
    return this.#sorted;
  }

  /** Also those that want a name which another has. */
  everything(): CatalogEntry[] {
    return this.#everything.toSorted(byName);
  }

  /** As their folders are now, with each edit in place of the approved version that is served. */
  asEdited(): CatalogEntry[] {
    return [...new Set(this.everything().map((entry) => entry.edit ?? entry))];
  }

  /** A snapshot's skill may have been renamed while it ran. */
  idOf(skill: Pick<Skill, "place" | "view">): string {
    return this.registry.ties.idOfSkill(skill);
  }

  nameOf(id: string): string {
    return this.registry.ties.nameOf(id);
  }

  /** The skills of its plugin, itself among them. By name, since an update moves a plugin. */
  pluginMates({ plugin }: Pick<Skill, "plugin">): CatalogEntry[] {
    return plugin
      ? this.#everything.filter(({ skill }) => skill?.plugin?.name === plugin.name)
      : [];
  }

  /** A skill that was loaded elsewhere, with what belongs to it if its path is tied here. */
  asTied(skill: Skill): Skill {
    return this.registry.asTied(skill);
  }

  /** The skill that is still served under the name that an entry claims. */
  holderFor({ id, name, claim }: CatalogEntry): CatalogEntry | undefined {
    const holder = this.#entries.get(name);
    const isItself = holder?.id === id && holder.edit?.claim !== undefined;
    return claim && holder?.skill && !holder.claim && !isItself ? holder : undefined;
  }

  broken(fault: LoadFault): CatalogEntry {
    return brokenEntry(fault, this.registry.ties.idOf(fault.name));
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

  /** `snapshot` is the key under which the skill has been kept. */
  approve(entry: CatalogEntry, skill: Skill, snapshot: string): void {
    const { name, claim } = entry;
    if (claim?.rival && this.holderFor(entry)) {
      throw new SkapiError(
        "CONFLICT",
        `Another skill is served as ${name}. Rename one of the two, or first run: skapi skill remove ${shellWord(name)}`,
      );
    }
    if (claim && skill.place) this.registry.grant(skill, skill.place, claim);
    this.registry.decisions.approve(entry.id, skill, snapshot);
    const former = claim?.continues;
    this.#decided(
      name,
      former ? `approved, in place of ${former.name} at ${former.place}` : "approved",
    );
  }

  /** With `approved`, that version is approved too, with these permissions. */
  permit(
    name: string,
    permissions: Permissions,
    approved?: { skill: Skill; snapshot: string },
  ): void {
    const { decisions } = this.registry;
    const id = this.registry.ties.idOf(name);
    decisions.permit(id, permissions);
    if (approved) decisions.approve(id, approved.skill, approved.snapshot);
    this.#decided(name, `permissions: ${JSON.stringify(permissions)}`);
  }

  setQuoting(name: string, quoting: Quoting): void {
    this.registry.decisions.setQuoting(this.registry.ties.idOf(name), quoting);
    const ids = quoting.passages.map(passageId).join(", ") || "none";
    this.#decided(
      name,
      `quotable passages: ${ids}; code is ${quoting.code ? "quotable" : "private"}`,
    );
  }

  hide(entry: CatalogEntry, hidden: boolean): void {
    this.registry.decisions.hide(this.registry.hidingId(entry), hidden);
    this.#decided(entry.name, hidden ? "hidden" : "exposed");
  }

  /** Stops serving the skills that run programs if the jail fails its test, until it passes. */
  async testJail(): Promise<void> {
    if (!this.#everything.some(({ skill }) => skill && runsPrograms(skill))) return;
    const opened = await openJail();
    const problem = opened.ok ? undefined : `No program can run here. ${opened.error}`;
    if (problem === this.#jailProblem) return;
    this.#jailProblem = problem;
    this.update(this.#offered);
  }

  /** Deletes the packages and copies that no skill has, and none has used since `before`. */
  pruneJailStore(before: number): void {
    const wanted = this.#everything.flatMap(({ skill }) =>
      skill && runsPrograms(skill)
        ? [
            packagesFolder(this.jailStore, requirementsOf(skill)),
            nodePackagesFolder(this.jailStore, skill.permitted.npm),
          ]
        : [],
    );
    pruneStore(this.jailStore, wanted, before);
  }

  update(offered: Offered, handedOver: readonly Skill[] = []): void {
    const before = this.#entries;
    const loadable = this.registry.enter(distinct(offered.loaded), handedOver);
    const faults = offered.loaded.flatMap((one) => one.faults);
    const broken = new Map(faults.map((fault) => [fault.path ?? fault, this.broken(fault)]));
    const { tied = [], claiming = [] } = Object.groupBy(loadable, ({ claim }) =>
      claim ? "claiming" : "tied",
    );
    const found = [...tied, ...claiming, ...broken.values()];
    const entries = this.approved
      .inPlaceOfEdits(found)
      .map((entry) => withoutJail(entry, this.#jailProblem));

    this.#entries = new Map();
    this.#everything = entries.map((entry) => {
      const holder = this.#entries.get(entry.name);
      if (holder === undefined) this.#entries.set(entry.name, entry);
      if (holder === undefined || entry.claim || !entry.skill) return entry;
      const { name, path } = entry;
      return this.broken({
        name,
        path,
        problem: "Its name is taken by another skill. Rename one.",
      });
    });
    this.#sorted = [...this.#entries.values()].sort(byName);
    this.#offered = offered;
    this.#cards = new WeakMap();
    this.surroundings = {
      served: new Map(
        this.#entries
          .values()
          .flatMap(({ name, state, skill }) =>
            skill && state === "served" ? [[name, skill]] : [],
          ),
      ),
      reserved: [this.#home, ...new Set([...found, ...entries].flatMap(closedPaths))],
      roots: offered.roots,
      jailStore: this.jailStore,
      examMarks: homeAt(this.#home).reviewers,
    };
    this.#logChanges(before);
  }

  #decided(name: string, reason: string): void {
    this.#log(name, reason);
    this.update(this.#offered);
  }

  #logChanges(before: Map<string, CatalogEntry>): void {
    for (const [name, old] of before) {
      const now = this.#entries.get(name);
      if (isSame(now, old) && isSame(now?.edit, old.edit)) continue;
      const reasons = {
        served: now?.edit ? `changed: ${editSentence(now.edit)}` : "reloaded",
        unapproved: "changed: it waits for approval",
        broken: `stopped: ${now?.problem}`,
      };
      const reason = now ? reasons[now.state] : "no longer served";
      const edit = this.registry.versions.editWarning(now?.skill);
      this.#log(name, edit ? `${reason}. ${edit}` : reason);
    }
  }
}
