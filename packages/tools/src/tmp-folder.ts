// A call's /tmp, and what goes with it. All of it lies under one root, so that any checkpoint of
// the files also has what the leak guard must know of them.

import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import type { GuardNote } from "@skapi/guard/notes";
import { isWithin } from "@skapi/host/paths";
import type { KeptLink } from "@skapi/jail/jail";
import { KIB } from "@skapi/protocol/units";
import type { Skill } from "@skapi/skill/skill";
import { removeFolder } from "@skapi/workspace/folder";
import type { Binding } from "./binding.ts";
import { MAIN_RUN } from "./journal/entry.ts";

interface TmpState {
  /** The shell's current folder, by run. */
  folders: Record<string, string>;
  links: KeptLink[];
  /** The guard's notes of all that may have been put there, as JSON. */
  traces: string[];
  /** The digests of the skills whose text that may be, by name. */
  skills: Record<string, string>;
}

/** The reviewer reads them again in each turn that runs a program, and the owner pays for that. */
const MOST_INHERITED_TRACES = 256 * KIB;

function blankState(): TmpState {
  return { folders: {}, links: [], traces: [], skills: {} };
}

export class TmpFolder {
  /** Whether the model has yet to be told that its earlier turns' files are gone. */
  isLost = false;
  readonly #binding: Binding;
  #root: string | undefined;
  #state: TmpState | undefined;

  constructor(binding: Binding) {
    this.#binding = binding;
  }

  /** Made on first use. No program and no file tool sees more of it than `files`. */
  get root(): string {
    if (this.#root !== undefined) return this.#root;
    const root = this.#binding.journal?.tmpRoot() ?? this.#binding.newFolder();
    mkdirSync(join(root, "files"), { recursive: true, mode: 0o700 });
    return (this.#root = realpathSync.native(root));
  }

  get files(): string {
    return join(this.root, "files");
  }

  get state(): TmpState {
    return (this.#state ??= existsSync(this.#stateFile)
      ? (JSON.parse(readFileSync(this.#stateFile, "utf8")) as TmpState)
      : blankState());
  }

  /** What was written before the last delivery, and the guard has not had since. */
  get earlierNotes(): GuardNote[] {
    const { traces } = this.#binding.guard.notes;
    return this.state.traces
      .filter((trace) => !traces.has(trace))
      .map((trace) => JSON.parse(trace) as GuardNote);
  }

  get #stateFile(): string {
    return join(this.root, "state.json");
  }

  has(path: string): boolean {
    return this.#root !== undefined && isWithin(this.#root, path);
  }

  /** Before a checkpoint. Gives the file that it has written. */
  save(ran: Iterable<Skill>): string {
    const { state } = this;
    state.traces = [...new Set([...state.traces, ...this.#binding.guard.notes.traces])];
    for (const { view, digest } of ran) state.skills[view.name] = digest;
    writeFileSync(this.#stateFile, JSON.stringify(state), { mode: 0o600 });
    return this.#stateFile;
  }

  /** Once it is restored. It throws if one has changed, since the guard knows only the text that a skill has now. */
  guardItsSkills(): void {
    const { skill: called, served, guard } = this.#binding;
    for (const [name, digest] of Object.entries(this.state.skills)) {
      const skill = [called, served.get(name)].find((one) => one?.digest === digest);
      if (skill === undefined) throw new Error(`the skill ${name}, which it has used, has changed`);
      guard.addSkill(skill);
    }
  }

  /** Once an earlier turn's is restored. It throws if that cannot be used. */
  adopt(): void {
    const { folders, links } = this.state;
    const kept = {
      folders: Object.fromEntries(Object.entries(folders).filter(([run]) => run === MAIN_RUN)),
      links: links.filter(({ folder }) => folder === "tmp"),
    };
    const isEmpty = kept.links.length === 0 && readdirSync(this.files).length === 0;
    this.#state = { ...(isEmpty ? blankState() : this.state), ...kept };
    if (this.state.traces.join("").length > MOST_INHERITED_TRACES)
      throw new Error("too much has been typed for the reviewer to read again");
    this.guardItsSkills();
  }

  /** Its next use begins an empty one. */
  async remove(): Promise<void> {
    const root = this.#root;
    this.#root = this.#state = undefined;
    if (root !== undefined) await removeFolder(root);
  }
}
