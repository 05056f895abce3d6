import { existsSync } from "node:fs";
import { SkapiError } from "@skapi/protocol/errors";
import type { Skill } from "@skapi/skill/skill";
import type { Tables } from "../../shared/store/store.ts";
import { type Claim, claimOf, isLike } from "./claims.ts";
import { Decisions, unpinnedId } from "./decisions.ts";
import { type Entry, entryOf } from "./entry.ts";
import { likenessOf } from "./likeness.ts";
import type { NamePin, NamePins } from "./skill-names.ts";
import { CalledVersions } from "./versions.ts";

/** The peers' side of what hangs on a skill's id. */
export interface SkillHolders {
  isGranted(id: string): boolean;
  /** Another skill has taken its name, so it will never be served again. */
  retire(id: string): void;
}

const UNCLAIMED: Claim = { continues: undefined, rival: undefined };

/** Pins names, and so joins each loaded skill to what the owner has decided about it. */
export class Registry {
  readonly decisions: Decisions;
  readonly pins: NamePins;
  readonly versions: CalledVersions;
  readonly #tables: Tables;
  readonly #holders: SkillHolders;

  constructor(tables: Tables, pins: NamePins, holders: SkillHolders) {
    this.decisions = new Decisions(tables);
    this.pins = pins;
    this.versions = new CalledVersions(tables, pins);
    this.#tables = tables;
    this.#holders = holders;
  }

  /** Whether to load it for running outside the sandbox. It still runs only once it is pinned. */
  wouldBeUnsandboxed(place: string, name: string): boolean {
    const pin = this.pins.at(place) ?? this.pins.named(name);
    return this.pins.configured(pin?.name ?? name, pin).unsandboxed === true;
  }

  /** Pins what is new. `handedOver` are the skills at a path that the owner has just named. */
  enter(skills: readonly Skill[], handedOver: readonly Skill[]): Entry[] {
    // A home from before there were pins has served these names from these paths all along.
    const isFirst =
      this.#tables.run("INSERT OR IGNORE INTO meta VALUES ('pinned', '')").changes > 0;
    const trusted = new Set(isFirst ? skills : handedOver);
    const vacant = this.pins.all().filter(({ place }) => place !== null && !existsSync(place));
    const called = new Set(
      skills.flatMap(({ authority }) => [...authority.skills, ...authority.tolerate.skills]),
    );
    return skills.flatMap((skill) => {
      const { place, view } = skill;
      const { name } = view;
      if (place === undefined) return this.#entry(skill, this.#pinProvided(name));

      const applicant = { name, place, ...likenessOf(skill, place) };
      const isAwaited = (): boolean =>
        !trusted.has(skill) && !this.pins.named(name) && (called.has(name) || this.#isKnown(name));
      const claim = claimOf(applicant, this.pins, vacant) ?? (isAwaited() ? UNCLAIMED : undefined);
      if (claim === undefined) return this.#entry(skill, this.#pin(applicant));

      // Edited in place, it goes on under the name that it had until the new one is approved.
      const own = this.pins.at(place);
      const meanwhile = own && isLike(own, applicant) ? [this.#entry(skill, own)] : [];
      return [...meanwhile, this.#entry(skill, claim.continues, claim)];
    });
  }

  asPinned(skill: Skill): Skill {
    const pin = this.pins.at(skill.place);
    const pinned = pin && this.#entry(skill, pin).skill;
    const edit = this.versions.editWarning(pinned);
    return pinned && edit ? { ...pinned, warnings: [...pinned.warnings, edit] } : (pinned ?? skill);
  }

  /** The owner's approval of a claim. All that belongs to the skill that it continues follows it. */
  grant(skill: Skill, place: string, { continues, rival }: Claim): void {
    const { name } = skill.view;
    if (rival && this.pins.configKey(name, rival) === name) {
      throw new SkapiError(
        "CONFLICT",
        `skills.${name} in config.yaml belongs to ${rival.place ?? "another skill"}. ` +
          "Give this skill another name, or take those settings out and restart.",
      );
    }
    const key = this.pins.configKey(name, continues);
    const id = continues?.id ?? this.pins.idOf(name);
    this.#takeHiding(id, place, name);
    if (rival) {
      this.decisions.forget(rival.id);
      this.#holders.retire(rival.id);
    }
    if (continues && continues.name !== name) this.pins.drop(continues.name);
    const configuredAs = key === undefined || key === name ? null : key;
    this.pins.save({ id, name, place, ...likenessOf(skill, place), configuredAs });
  }

  /** Where an entry's hiding is kept. A copy's is its own, and a renamed skill's that of its old name. */
  hidingId({ id, claim, skill }: Entry): string {
    const place = claim && skill?.place;
    return place === undefined ? id : (this.pins.at(place)?.id ?? unpinnedId(place));
  }

  /** A name that was hidden stays so, whichever skill takes it. */
  #claimsHiding(place: string, name: string): boolean | undefined {
    const own = this.decisions.about(unpinnedId(place)).hidden;
    return own ?? (this.decisions.about(this.pins.idOf(name)).hidden || undefined);
  }

  /** What was decided about a folder while it waited holds for the skill that it becomes. */
  #takeHiding(id: string, place: string, name: string): void {
    const hidden = this.#claimsHiding(place, name);
    if (hidden !== undefined) this.decisions.hide(id, hidden);
    this.decisions.forget(unpinnedId(place));
  }

  /** Whether the owner has decided anything about a name, which a newcomer would then inherit. */
  #isKnown(name: string): boolean {
    return (
      this.pins.configKey(name, undefined) !== undefined ||
      this.decisions.has(this.pins.idOf(name)) ||
      this.#holders.isGranted(this.pins.idOf(name))
    );
  }

  #pin(wanted: Omit<NamePin, "id" | "configuredAs">): NamePin {
    const pin = this.pins.named(wanted.name);
    const isSame =
      pin?.place === wanted.place && pin.node === wanted.node && pin.content === wanted.content;
    if (isSame) return pin;
    const id = this.pins.idOf(wanted.name);
    if (pin === undefined && wanted.place !== null) this.#takeHiding(id, wanted.place, wanted.name);
    return this.pins.save({ ...wanted, id, configuredAs: pin?.configuredAs ?? null });
  }

  /** The owner has written this name, in `config.yaml` or in the host program. */
  #pinProvided(name: string): NamePin {
    return this.#pin({ name, place: null, node: "", content: "" });
  }

  #entry(skill: Skill, pin: NamePin | undefined, claim?: Claim): Entry {
    const name = claim || !pin ? skill.view.name : pin.name;
    const configured = this.pins.configured(name, pin);
    const id = pin?.id ?? this.pins.idOf(name);
    const decided = this.decisions.about(id);
    const hidden = (claim && this.#claimsHiding(skill.place ?? "", name)) ?? decided.hidden;
    return entryOf(skill, { id, name, configured, ...decided, hidden }, claim);
  }
}
