import type { GuardConfig } from "@skapi/host/home/config-schema";
import { messageOf } from "@skapi/protocol/errors";
import type { Json, JsonObject } from "@skapi/protocol/json";
import type { Result } from "@skapi/protocol/result";
import pLimit from "p-limit";
import { type ChangedFile, windowsOfCallersFiles } from "./files/file-text.ts";
import { clearFiles } from "./files/leaving.ts";
import type { Guarded } from "./guarded.ts";
import type { Hold } from "./hold.ts";
import { failure, type Stop } from "./judge.ts";
import { compareMeaning } from "./meaning/leaving.ts";
import { atOnce, paced } from "@skapi/host/pace";
import type { GuardRecords } from "./records.ts";
import { Screen } from "./screen.ts";
import { declaredIn, layoutOf, windowsOf } from "./strands.ts";

declare const cleared: unique symbol;

/** What may be sent to the caller. Only `CallGuard.clear` makes one. */
export interface Cleared<File extends ChangedFile = ChangedFile, Skill = Guarded> {
  readonly [cleared]: true;
  /** If it is set, the output and the files are whole, and leave only when the owner releases them. */
  readonly hold?: Hold<Skill> | undefined;
  readonly output: JsonObject;
  /** The files that were given, less any that could not be checked or made to pass. */
  readonly changes: readonly File[];
  /** Whether anything was withheld in the call, also from a tool's arguments. */
  readonly withheld: boolean;
}

export interface Leaving<File extends ChangedFile> {
  output: JsonObject;
  /** Whether an output with something withheld is still within its schema and limits. */
  fits: (output: JsonObject) => boolean;
  /** A text file among them may be rewritten on disk, so take their digests afterwards. */
  changes?: readonly File[];
}

/** How much of an argument the next one of its name is read with. A recital fits in it. */
const TAIL_CHARACTERS = 2000;
const LOGGED_PASSAGES = 5;
const NO_KEYS = new Set<string>();

/**
 * The leak guard of one call. What passes it is entered in the peer's ledger, where it costs
 * nothing a second time, and all that the call repeats of a skill adds up towards a recital.
 */
export class CallGuard<Skill extends Guarded = Guarded> {
  readonly #called: Skill;
  readonly #screen: Screen<Skill>;
  readonly #tails = new Map<string, string>();
  readonly #records: GuardRecords<Skill>;
  readonly #settings: GuardConfig | undefined;
  readonly #said: Json[] = [];
  #remark: string | undefined;
  #stop: Stop | undefined;
  readonly #lock = pLimit(1);

  /** Without `settings` that name an embedder, it compares only letters. */
  constructor(called: Skill, records: GuardRecords<Skill>, settings?: GuardConfig) {
    this.#records = records;
    this.#settings = settings;
    this.#called = called;
    this.#screen = new Screen(records);
    this.addSkill(called);
    this.addCallerText({ ...called.view });
  }

  /** Why the call must fail, once any check has said so. Every later check then says the same. */
  get stop(): Stop | undefined {
    return this.#stop;
  }

  /** For the owner's log: what was withheld so far. It quotes the private text. */
  get withheld(): string[] {
    return [...this.#screen.withheld];
  }

  /** For the owner's log: what it withheld, and what it let pass with a doubt. */
  get remarks(): string | undefined {
    const withheld = this.withheld.slice(0, LOGGED_PASSAGES).map((what) => `withheld ${what}`);
    return (
      [...withheld, ...(this.#remark === undefined ? [] : [this.#remark])].join("; ") || undefined
    );
  }

  /** A nested skill, before it runs. */
  addSkill(skill: Skill): void {
    this.#screen.skills.add(skill);
  }

  /** What the caller wrote, in this turn or an earlier one. It never counts. */
  addCallerText(said: Json): void {
    this.#said.push(said);
    this.#screen.judge.said.add(async function* () {
      yield windowsOf(await paced(layoutOf([said], NO_KEYS)));
    });
  }

  /** Where the caller's own versions of its files are on disk. Their text never counts. */
  addCallerFiles(files: Iterable<string>): void {
    const added = [...new Set(files).difference(this.#screen.callersFiles)];
    for (const file of added) this.#screen.callersFiles.add(file);
    if (added.length > 0) this.#screen.judge.sent.add(() => windowsOfCallersFiles(added));
  }

  /** The arguments to run a tool with, which are these with any passage withheld. */
  checkArguments<Arguments extends JsonObject>(given: Arguments): Promise<Result<Arguments, Stop>> {
    return this.#inOrder(async () => {
      const declared = { keys: new Set(Object.keys(given)), choices: NO_KEYS };
      // Each is read with the end of the last of its name, as the strings of a column are.
      const follows = Object.entries(given).flatMap(([name, value]) => {
        const { texts } = atOnce(layoutOf(value, declared.keys));
        const tail = this.#tails.get(name) ?? "";
        this.#tails.set(name, [tail, ...texts].join("\n").slice(-TAIL_CHARACTERS));
        return texts.map((_, index) => (index === 0 ? tail : ""));
      });
      const destination = { what: "a tool's argument", declared, fits: () => true, follows };
      return (await this.#screen.clear(given, destination)) as Result<Arguments, Stop>;
    });
  }

  /** Which of the files that a program wrote may stay. One of plain text may be rewritten on disk. */
  checkFiles<File extends ChangedFile>(files: readonly File[]): Promise<Result<File[], Stop>> {
    this.addCallerFiles(files.flatMap(({ before }) => before ?? []));
    return this.#inOrder(() => clearFiles(this.#screen, files));
  }

  /** The last check, of all that leaves. */
  clear<File extends ChangedFile = ChangedFile>(
    leaving: Leaving<File>,
  ): Promise<Result<Cleared<File, Skill>, Stop>> {
    const { fits, changes = [] } = leaving;
    this.addCallerFiles(changes.flatMap(({ before }) => before ?? []));
    return this.#inOrder(async () => {
      const declared = declaredIn(this.#called.view.outputSchema);
      const output = await this.#screen.clear(leaving.output, {
        what: "the reply",
        declared,
        fits,
      });
      if (!output.ok) return output;
      const files = await clearFiles(this.#screen, changes);
      if (!files.ok) return files;
      const doubt = await this.#doubtOfMeaning(output.value, files.value);
      // The comparison can be wrong, so it counts towards no quarantine.
      if (doubt !== undefined && this.#settings?.translation === "block") return failure(doubt);
      this.#remark = doubt;
      const withheld = this.#screen.withheld.size > 0;
      const value = { output: output.value, changes: files.value, withheld };
      return {
        ok: true,
        value: value as Omit<Cleared<File>, typeof cleared> as Cleared<File, Skill>,
      };
    });
  }

  async #doubtOfMeaning(
    output: Json,
    changes: readonly ChangedFile[],
  ): Promise<string | undefined> {
    const embeddings = this.#settings?.embeddings;
    if (this.#settings === undefined || embeddings === undefined) return undefined;
    try {
      const compared = { output, changes, said: this.#said };
      const found = await compareMeaning(this.#screen, compared, { ...this.#settings, embeddings });
      if (found === undefined) return undefined;
      const sent = this.#settings.translation === "alert" ? "was sent" : "was not sent";
      const evidence = `a reply ${sent} that has ${found}`;
      this.#records.alert(this.#called, "translation", evidence);
      return evidence;
    } catch (error) {
      return `the reply could not be compared by meaning: ${messageOf(error)}`;
    }
  }

  /** A model may use several tools at once, but each check builds on the one before. */
  #inOrder<Value>(check: () => Promise<Result<Value, Stop>>): Promise<Result<Value, Stop>> {
    return this.#lock(async (): Promise<Result<Value, Stop>> => {
      if (this.#stop !== undefined) return { ok: false, error: this.#stop };
      const result = await check();
      if (!result.ok) this.#stop = result.error;
      return result;
    });
  }
}
