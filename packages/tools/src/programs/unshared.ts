// A program that misses one of the skills' files says that it does not exist, which misleads.

import type { CommandEnding } from "@skapi/jail/run";
import { commandToAllow } from "@skapi/protocol/control/wanted";
import { isShared } from "@skapi/skill/permissions";
import type { Frame } from "../call.ts";
import { isSourceKept, listedReferences } from "../files/authority.ts";
import { shelfOf } from "../files/shelf.ts";

const SHELF_PATH = /\/(?:skills?|plugins)\/[\w./-]{0,300}\w/g;

/** A note for the model on the first such file. The owner is told how to share it. */
export function noteUnshared(host: Frame, { exitCode, stdout, stderr }: CommandEnding): string[] {
  const paths = exitCode === 0 ? null : `${stderr}\n${stdout}`.match(SHELF_PATH);
  if (paths === null) return [];
  const shelf = shelfOf({ ...host, actor: "model" }, (frame) =>
    listedReferences(frame).filter(
      (name) => !isShared(frame.skill, name) && !isSourceKept(frame, name),
    ),
  );
  const path = paths.find((one) => shelf.has(one));
  if (path === undefined) return [];
  const { frame, name } = shelf.get(path)!;
  const wanted = { skill: frame.skill.view.name, what: "share", value: name } as const;
  host.call.log(
    `A program may have missed ${path}. To give it to programs and callers, run: ${commandToAllow(wanted)}`,
    wanted,
  );
  return [`${path} exists, and you can read it. A program cannot open it by that path.`];
}
