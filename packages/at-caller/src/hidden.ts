// What stays out of the folders that a command is shown.

import { type Dirent, existsSync, lstatSync, readdirSync, readFileSync, type Stats } from "node:fs";
import { basename, dirname, join } from "node:path";
import { pace } from "@skapi/host/pace";
import { isWithin, realPath } from "@skapi/host/paths";
import { isBinary, isWide } from "@skapi/host/text";
import type { ViewEntry } from "@skapi/protocol/control/command-view";
import { SkapiError } from "@skapi/protocol/errors";
import { unlessThrown } from "@skapi/protocol/result";
import { MIB, MINUTE } from "@skapi/protocol/units";
import { isAtRest, readChunks, stampOf } from "@skapi/workspace/content";
import { BY_NAME } from "@skapi/workspace/held-back";
import { IGNORE_FILE, IgnoreRules } from "@skapi/workspace/ignore-rules";
import { hasSecretName } from "@skapi/workspace/secrets/names";
import { firstServiceToken } from "@skapi/workspace/secrets/rules";
import { SecretScreen } from "@skapi/workspace/secrets/screen";
import { NODE_MODULES } from "./dependencies.ts";
import { isToolsCache } from "./node-modules.ts";
import type { CommandPlan } from "./command-plan.ts";

/** Each takes a mount. bubblewrap fails at about 3,000, and is slow long before. */
const MOST_HIDDEN = 1000;
/** Beyond this they are programs and archives, of which a toolchain has gigabytes. */
const LARGEST_BINARY = MIB;
const SHARED_READINGS = { files: 200_000, ms: 30 * MINUTE };
/** Package managers keep their registries' tokens in these. */
const MANAGERS_SETTINGS =
  /\/(?:npmrc|\.yarnrc(?:\.yml)?|\.?bunfig\.toml|pip\.conf|uv\.toml|\.condarc|auth\.(?:json|toml)|(?:conf|maven)\/settings\.xml|\.bundle\/config|nuget\.config)$/i;
/** A library's code, and the pages about it. */
const LIBRARY_TEXT =
  /(?:\.(?:[cm]?[jt]sx?|map|py[ix]?|go|rs|java|kt|rb|php|[ch](?:c|pp)?|s|md|rst|html)|\/METADATA)$/i;

export interface Screened {
  /** The jail covers these. */
  hidden: ViewEntry[];
  /** They lead to nothing in the jail. */
  deadLinks: ViewEntry[];
}

type Shown = CommandPlan["shown"][number];
type Readings = Map<string, { stamp: string; finding: string | undefined }>;

/** So that a plan's next screening reads only the files that have changed. */
const readingsOf = new WeakMap<CommandPlan, Readings>();
let recent: { readings: Readings; expiry: NodeJS.Timeout } | undefined;

/** A finding depends on no plan, and the next call mostly has the same toolchain and dependencies. */
function recentReadings(): Readings {
  clearTimeout(recent?.expiry);
  const readings =
    recent && recent.readings.size < SHARED_READINGS.files ? recent.readings : new Map();
  recent = { readings, expiry: setTimeout(() => (recent = undefined), SHARED_READINGS.ms).unref() };
  return readings;
}

async function readForSecret(path: string, stats: Stats): Promise<string | undefined> {
  let secrets: SecretScreen | undefined;
  for (const chunk of readChunks(path, stats)) {
    if (secrets === undefined) {
      const isText = isWide(chunk) || !isBinary(chunk);
      if (!isText && stats.size > LARGEST_BINARY) return undefined;
      const isLibrary = !isText || LIBRARY_TEXT.test(path);
      secrets = new SecretScreen(stats.size, isLibrary ? firstServiceToken : undefined);
    }
    secrets.watch([chunk]).next();
    await pace();
  }
  return secrets?.finding;
}

async function secretIn(
  path: string,
  stats: Stats,
  readings: Readings,
): Promise<string | undefined> {
  const [known, stamp] = [readings.get(path), stampOf(stats)];
  if (known?.stamp === stamp) return known.finding;
  const isKeepable = isAtRest(stats);
  const finding = await readForSecret(path, stats);
  if (isKeepable) readings.set(path, { stamp, finding });
  return finding;
}

class Screening implements Screened {
  readonly hidden: ViewEntry[] = [];
  readonly deadLinks: ViewEntry[] = [];
  readonly #plan: CommandPlan;
  readonly #onLook: (path: string) => void;
  readonly #rules: IgnoreRules;
  readonly #readings: Readings;
  readonly #keptBackByName: Map<string, string[]>;

  constructor(plan: CommandPlan, onLook: (path: string) => void) {
    this.#plan = plan;
    this.#onLook = onLook;
    this.#rules = IgnoreRules.ofSkapi(plan.root);
    this.#readings = readingsOf.get(plan) ?? recentReadings();
    readingsOf.set(plan, this.#readings);
    this.#keptBackByName = Map.groupBy(plan.keptBack, (path) => basename(path));
  }

  async add(shown: Shown): Promise<void> {
    const { path } = shown;
    const stats = lstatSync(path, { throwIfNoEntry: false });
    // It may be back for a later run.
    if (stats === undefined) return this.#onLook(path);
    if (realPath(path) !== path) return this.#hide(path, "a link has taken its place");
    if (!stats.isDirectory()) this.#onLook(path);
    await this.#visit(shown, path, stats);
  }

  async #visit(shown: Shown, path: string, kind: Dirent | Stats): Promise<void> {
    if (kind.isSymbolicLink()) return this.#noteLink(path);
    let items: Dirent[] = [];
    try {
      const reason = await this.#whyHidden(shown, path, kind);
      if (reason !== undefined) return this.#hide(path, reason);
      if (!kind.isDirectory()) return;
      this.#onLook(path);
      items = readdirSync(path, { withFileTypes: true });
    } catch (error) {
      if (error instanceof SkapiError && error.code === "USAGE") throw error;
      if (existsSync(path)) this.#hide(path, "it could not be looked at");
    }
    // Such a name has no cover, since it cannot be written down.
    if (items.some(({ name }) => name.includes("\ufffd")))
      return this.#hide(path, "it holds a name that is not UTF-8");
    const before = this.hidden.length;
    for (const item of items) {
      const inner = `${path}/${item.name}`;
      if (inner === this.#plan.root || this.#plan.concealed.includes(inner)) continue;
      await this.#visit(shown, inner, item);
      await pace();
    }
    const isSource = (one: ViewEntry): boolean =>
      one.path.endsWith(".py") && dirname(one.path) === path;
    if (this.hidden.slice(before).some(isSource) && existsSync(`${path}/__pycache__`))
      this.#hide(`${path}/__pycache__`, "it has a compiled copy of a hidden file");
  }

  async #whyHidden(shown: Shown, path: string, kind: Dirent | Stats): Promise<string | undefined> {
    const isFolder = kind.isDirectory();
    if (!isFolder && !kind.isFile()) return "it is a socket, a pipe or a device";
    const name = basename(path);
    if (name === ".git") return "it is a repository";
    if (isFolder && basename(dirname(path)) === NODE_MODULES && isToolsCache(name))
      return "it is a tool's cache, which may hold what is kept back";
    const verdict = this.#verdict(shown, isFolder ? `${path}/` : path);
    if (verdict === "ignored") return `a ${IGNORE_FILE} names it`;
    if (verdict === "wanted" && !isFolder) return undefined;
    // From the shown folder's own name on, so that where it lies plays no part.
    const named = path.slice(dirname(shown.path).length) + (isFolder ? "/" : "");
    if (hasSecretName(named) || MANAGERS_SETTINGS.test(named)) return BY_NAME;
    if (isFolder) return undefined;
    const stats = lstatSync(path);
    if (stats.size === 0) return undefined;
    if (this.#keptBackByName.get(name)?.some((kept) => isCopy(path, stats, kept)))
      return "it is a copy of a file that is kept back";
    return secretIn(path, stats, this.#readings);
  }

  /** A rule such as `dist/` is about the project. It holds for a dependency only if it names it, or lies in it. */
  #verdict({ path: top, isDependency }: Shown, path: string): string | undefined {
    const verdict = this.#rules.verdict(path);
    if (verdict !== "ignored" || !isDependency) return verdict;
    if (this.#rules.verdict(path, top) === "ignored") return verdict;
    const elsewhere = join(dirname(top), "skapi-elsewhere") + path.slice(top.length);
    return this.#rules.verdict(elsewhere) === "ignored" ? undefined : verdict;
  }

  #noteLink(path: string): void {
    const { root, shown } = this.#plan;
    const target = unlessThrown(() => realPath(path));
    const places = ["/usr", root, ...shown.map((one) => one.path)];
    if (target !== undefined && !places.some((place) => isWithin(place, target)))
      this.deadLinks.push({ path, reason: `it is a link to ${target}` });
  }

  #hide(path: string, reason: string): void {
    if (this.hidden.push({ path, reason }) <= MOST_HIDDEN) return;
    throw new SkapiError(
      "USAGE",
      `A command's folders hold more than ${MOST_HIDDEN} things that it must not see, such as ${path} (${reason}). Show it less.`,
    );
  }
}

function isCopy(path: string, { size }: Stats, original: string): boolean {
  const stats = lstatSync(original, { throwIfNoEntry: false });
  return (
    stats?.isFile() === true &&
    stats.size === size &&
    readFileSync(path).equals(readFileSync(original))
  );
}

/** `onLook` is told of each folder before it is listed, and of all else that is shown alone, or is missing. */
export async function screen(
  plan: CommandPlan,
  onLook: (path: string) => void = () => {},
): Promise<Screened> {
  const screening = new Screening(plan, onLook);
  for (const shown of plan.shown) await screening.add(shown);
  return { hidden: screening.hidden, deadLinks: screening.deadLinks };
}
