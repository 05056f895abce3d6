import { existsSync } from "node:fs";
import type { Permissions } from "@skapi/protocol/control/permissions";
import { SkapiError } from "@skapi/protocol/errors";
import { stillPermitted } from "@skapi/skill/permissions";
import type { Bounds, Skill } from "@skapi/skill/skill";
import type { Tables } from "../../shared/store/store.ts";
import { type Claim, claimOf, isLike } from "./claims.ts";
import { Decisions, untiedId } from "./decisions.ts";
import { type CatalogEntry, entryOf, type InHome } from "./entry.ts";
import { likenessOf } from "./likeness.ts";
import type { NameTie, NameTies } from "./name-ties.ts";
import { CalledVersions } from "./versions.ts";

/** The peers' side of what hangs on a skill's id. */
export interface SkillHolders {
  isGranted(id: string): boolean;
  /** Another skill has taken its name, so it will never be served again. */
  retire(id: string): void;
  moveDenials(from: string, to: string): void;
}

const UNCLAIMED: Claim = { continues: undefined, rival: undefined };

/** Ties names, and so joins each loaded skill to what the owner has decided about it. */
export class Registry {
  readonly decisions: Decisions;
  readonly ties: NameTies;
  readonly versions: CalledVersions;
  /** The home's folder of snapshots. */
  readonly copies: string;
  readonly #tables: Tables;
  readonly #holders: SkillHolders;

  constructor(tables: Tables, ties: NameTies, copies: string, holders: SkillHolders) {
    this.copies = copies;
    this.decisions = new Decisions(tables);
    this.ties = ties;
    this.versions = new CalledVersions(tables, ties);
    this.#tables = tables;
    this.#holders = holders;
  }

  /** Whether to load it for running outside the sandbox. It still runs only once it is tied. */
  wouldBeUnsandboxed(place: string, name: string): boolean {
    const tie = this.ties.at(place) ?? this.ties.named(name);
    return this.ties.configured(tie?.name ?? name, tie).unsandboxed === true;
  }

  /** Ties what is new. `handedOver` are the skills at a path that the owner has just named. */
  enter(skills: readonly Skill[], handedOver: readonly Skill[]): CatalogEntry[] {
    // A home from before there were ties has served these names from these paths all along.
    const isFirst =
      this.#tables.run("INSERT OR IGNORE INTO meta VALUES ('pinned', '')").changes > 0;
    const trusted = new Set(isFirst ? skills : handedOver);
    const vacant = this.ties.all().filter(({ place }) => place !== null && !existsSync(place));
    const called = new Set(
      skills.flatMap(({ authority }) => [...authority.skills, ...authority.tolerate.skills]),
    );
    return skills.flatMap((skill) => {
      const { place, view } = skill;
      const { name } = view;
      if (place === undefined) return this.#entry(skill, this.#tieProvided(name));

      const applicant = { name, place, ...likenessOf(skill, place) };
      const isAwaited = (): boolean =>
        !trusted.has(skill) && !this.ties.named(name) && (called.has(name) || this.#isKnown(name));
      const claim = claimOf(applicant, this.ties, vacant) ?? (isAwaited() ? UNCLAIMED : undefined);
      if (claim === undefined) return this.#entry(skill, this.#tie(applicant));

      // Edited in place, it goes on under the name that it had until the new one is approved.
      const own = this.ties.at(place);
      const meanwhile = own && isLike(own, applicant) ? [this.#entry(skill, own)] : [];
      return [...meanwhile, this.#entry(skill, claim.continues, claim)];
    });
  }

  asTied(skill: Skill): Skill {
    const tie = this.ties.at(skill.place);
    const tied = tie && this.#entry(skill, tie).skill;
    const edit = this.versions.editWarning(tied);
    return tied && edit ? { ...tied, warnings: [...tied.warnings, edit] } : (tied ?? skill);
  }

  /** An earlier version of a tied skill, within what later ones and the owner still allow. */
  asEarlier(skill: Skill, tie: NameTie, later: readonly Bounds[], had?: Permissions): CatalogEntry {
    const home = this.#decidedFor(tie.name, tie);
    const permissions = had ? stillPermitted(had, home.permissions) : home.permissions;
    return entryOf(skill, { ...home, permissions, later });
  }

  /** The owner's approval of a claim. All that belongs to the skill that it continues follows it. */
  grant(skill: Skill, place: string, { continues, rival }: Claim): void {
    const { name } = skill.view;
    if (rival && this.ties.configKey(name, rival) === name) {
      throw new SkapiError(
        "CONFLICT",
        `skills.${name} in config.yaml belongs to ${rival.place ?? "another skill"}. ` +
          "Give this skill another name, or take those settings out and restart.",
      );
    }
    const key = this.ties.configKey(name, continues);
    const id = continues?.id ?? this.ties.idOf(name);
    this.#takeHiding(id, place, name);
    if (rival) {
      this.decisions.forget(rival.id);
      this.#holders.retire(rival.id);
    } else if (this.ties.idOf(name) !== id) {
      // Like a hiding, a denial of the new name holds for whichever skill takes it.
      this.#holders.moveDenials(this.ties.idOf(name), id);
    }
    if (continues && continues.name !== name) this.ties.drop(continues.name);
    const configuredAs = key === undefined || key === name ? null : key;
    this.ties.save({ id, name, place, ...likenessOf(skill, place), configuredAs });
  }

  /** Where an entry's hiding is kept. A copy's is its own, and a renamed skill's that of its old name. */
  hidingId({ id, claim, skill }: CatalogEntry): string {
    const place = claim && skill?.place;
    return place === undefined ? id : (this.ties.at(place)?.id ?? untiedId(place));
  }

  /** A name that was hidden stays so, whichever skill takes it. */
  #claimsHiding(place: string, name: string): boolean | undefined {
    const own = this.decisions.about(untiedId(place)).hidden;
    return own ?? (this.decisions.about(this.ties.idOf(name)).hidden || undefined);
  }

  /** What was decided about a folder while it waited holds for the skill that it becomes. */
  #takeHiding(id: string, place: string, name: string): void {
    const hidden = this.#claimsHiding(place, name);
    if (hidden !== undefined) this.decisions.hide(id, hidden);
    this.decisions.forget(untiedId(place));
  }

  /** Whether the owner has decided anything about a name, which a newcomer would then inherit. */
  #isKnown(name: string): boolean {
    return (
      this.ties.configKey(name, undefined) !== undefined ||
      this.decisions.has(this.ties.idOf(name)) ||
      this.decisions.isCalled(name) ||
      this.#holders.isGranted(this.ties.idOf(name))
    );
  }

  #tie(wanted: Omit<NameTie, "id" | "configuredAs">): NameTie {
    const tie = this.ties.named(wanted.name);
    const isSame =
      tie?.place === wanted.place && tie.node === wanted.node && tie.content === wanted.content;
    if (isSame) return tie;
    const id = this.ties.idOf(wanted.name);
    if (tie === undefined && wanted.place !== null) this.#takeHiding(id, wanted.place, wanted.name);
    return this.ties.save({ ...wanted, id, configuredAs: tie?.configuredAs ?? null });
  }

  /** The owner has written this name, in `config.yaml` or in the host program. */
  #tieProvided(name: string): NameTie {
    return this.#tie({ name, place: null, node: "", content: "" });
  }

  #decidedFor(name: string, tie: NameTie | undefined): InHome {
    const id = tie?.id ?? this.ties.idOf(name);
    const configured = this.ties.configured(name, tie);
    return { id, name, configured, ...this.decisions.about(id), later: [], copies: this.copies };
  }

  #entry(skill: Skill, tie: NameTie | undefined, claim?: Claim): CatalogEntry {
    const home = this.#decidedFor(claim || !tie ? skill.view.name : tie.name, tie);
    const hidden = (claim && this.#claimsHiding(skill.place ?? "", home.name)) ?? home.hidden;
    return entryOf(skill, { ...home, hidden }, claim);
  }
}
