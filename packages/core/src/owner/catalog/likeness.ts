import { statSync } from "node:fs";
import { basename } from "node:path";
import { canonicalHash } from "@skapi/protocol/view";
import { isPluginsFile } from "@skapi/skill/plugin";
import type { Skill } from "@skapi/skill/skill";
import type { Likeness } from "./name-ties.ts";

const known = new WeakMap<Skill, Likeness>();

export function likenessOf(skill: Skill, place: string): Likeness {
  let likeness = known.get(skill);
  if (likeness === undefined) {
    const stats = statSync(place, { throwIfNoEntry: false });
    const others = [...skill.files].filter(
      ([name]) => name !== basename(skill.path ?? "") && !isPluginsFile(name),
    );
    likeness = {
      // With the birth time, since a file system hands a deleted folder's inode to the next one.
      node: stats ? `${stats.dev} ${stats.ino} ${stats.birthtimeMs}` : place,
      content: canonicalHash([skill.body, others]),
    };
    known.set(skill, likeness);
  }
  return likeness;
}
