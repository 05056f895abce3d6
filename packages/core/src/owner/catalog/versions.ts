import type { Skill } from "@skapi/skill/skill";
import type { Tables } from "../../shared/store/store.ts";
import { likenessOf } from "./likeness.ts";
import type { NameTies } from "./name-ties.ts";

/** That of a skill which declares none, and so promises nothing. */
const NO_VERSION = "0";

function contentOf(skill: Skill): string | undefined {
  const { place, view } = skill;
  return place === undefined || view.version === NO_VERSION
    ? undefined
    : likenessOf(skill, place).content;
}

/**
 * What each version of a skill was when it was first called. A caller can insist on a version but
 * cannot see an edit, so only the owner can be told of one.
 */
export class CalledVersions {
  readonly #tables: Tables;
  readonly #ties: Pick<NameTies, "idOfSkill">;

  constructor(tables: Tables, ties: Pick<NameTies, "idOfSkill">) {
    this.#ties = ties;
    this.#tables = tables;
  }

  note(skill: Skill): void {
    const content = contentOf(skill);
    if (content === undefined) return;
    const sql = "INSERT OR IGNORE INTO called_versions VALUES (?, ?, ?)";
    this.#tables.run(sql, this.#ties.idOfSkill(skill), skill.view.version, content);
  }

  /** Says so if the skill has been edited since callers first got this version of it. */
  editWarning(skill: Skill | undefined): string | undefined {
    const content = skill && contentOf(skill);
    if (skill === undefined || content === undefined) return undefined;
    const [id, { version }] = [this.#ties.idOfSkill(skill), skill.view];
    const sql = "SELECT 1 FROM called_versions WHERE skill = ? AND version = ? AND content <> ?";
    if (this.#tables.get(sql, id, version, content) === undefined) return undefined;
    return `It was edited after version ${version} had been called, and callers who ask for ${version} now get the edit. Change version: in its SKILL.md.`;
  }
}
