import { isUtf8 } from "node:buffer";
import { statSync } from "node:fs";
import { basename, dirname } from "node:path";
import type { PrivateText } from "@skapi/guard/guarded";
import type { Config } from "@skapi/host/home/config-schema";
import { decodeText, readTextFile } from "@skapi/host/files";
import { unlessThrown } from "@skapi/protocol/result";
import { buildView, canonicalHash } from "@skapi/protocol/view";
import type { FolderSnapshot, Runner, Skill } from "../skill.ts";
import { bundleHandler } from "./bundle.ts";
import { ownDocuments } from "./documents.ts";
import { type Location, placeOf, SKILL_FILE } from "./find.ts";
import { DOCUMENT, HANDLER_FILES, type Listing, snapshotFolder } from "./folder.ts";
import { badSkill, splitDocument, type SkillDocument } from "./front-matter.ts";
import { checkMarks } from "./marks.ts";
import { pluginAgents } from "./plugin-agents.ts";
import { type PluginFiles, withPluginFiles } from "./plugin-files.ts";
import { type PublicFields, readPublicFields } from "./public-fields.ts";
import { asDeclared, type Settings } from "./settings.ts";
import { readSkapiBlock } from "./skapi-block.ts";
import { SCRIPT_NAME, servingWarnings } from "./warnings.ts";
import { expectationsOf } from "../needs/needs.ts";
import { NOTHING_PERMITTED } from "../permissions.ts";
import { textsInUse } from "../needs/plugin-texts.ts";
import { scriptsAmong } from "./scripts.ts";
import { readAgentKeys } from "./agent-keys.ts";

export interface LoadOptions {
  config: Config;
  /** Whether the owner lets this handler run outside the sandbox. By default none may. */
  isUnsandboxed?: ((place: string, name: string) => boolean) | undefined;
}

/** A SKILL.md that has been read as far as its name. */
export interface Heading {
  source: string;
  document: SkillDocument;
  fields: PublicFields;
  warnings: string[];
}

/** Not the owner's secrets, and an honest answer may well overlap them. */
const BOILERPLATE =
  /^(?:\.\.\/)*(?:licen[cs]e(?:\.\w+)?|package(?:-lock)?\.json|pnpm-lock\.yaml|yarn\.lock)$/i;

export function readSkillFile({ file }: Location, config: Config, warnings: string[]): string {
  if (!statSync(file).isFile()) throw badSkill(`${file} is not a file.`);
  const warn = (warning: string): void => void warnings.push(warning);
  return readTextFile(file, config.limits.skill_file, { warn });
}

export function headingOf(source: string, defaultName: string, warnings: string[]): Heading {
  const document = splitDocument(source);
  const fields = readPublicFields(document.entries, defaultName, warnings);
  return { source, document, fields, warnings };
}

function findHandler(snapshot: FolderSnapshot): string | undefined {
  const [handler, other] = HANDLER_FILES.filter((name) => snapshot.files.has(name));
  if (other !== undefined) throw badSkill(`It has both ${handler} and ${other}. Keep one.`);
  return handler;
}

/** A document is text even with a stray byte. Any other file is text only if it is valid UTF-8. */
function textOf(source: string, bytes: Uint8Array, warnings: string[]): string | undefined {
  if (!DOCUMENT.test(source) && !isUtf8(bytes)) return undefined;
  // If that fails it is binary after all, and is listed with the files that a model cannot read.
  const warn = (warning: string): void => void warnings.push(warning);
  return unlessThrown(() => decodeText(bytes, source, { warn }));
}

function ownTexts(snapshot: FolderSnapshot, warnings: string[]): PrivateText[] {
  return [...snapshot.contents]
    .filter(([name]) => !SKILL_FILE.test(name) && !BOILERPLATE.test(name))
    .flatMap(([source, bytes]) => {
      const text = textOf(source, bytes, warnings);
      const prose = /\.(?:mdx?|markdown|txt|rst)$/i.test(source) ? "prose" : "data";
      return text === undefined
        ? []
        : { source, kind: SCRIPT_NAME.test(source) ? "code" : prose, text };
    });
}

export async function buildSkill(
  location: Location,
  listing: Listing,
  pluginFiles: PluginFiles | undefined,
  heading: Heading,
  options: LoadOptions,
): Promise<Skill> {
  // Or any file at all that is named by mistake would be served.
  const isNamedSo = location.folder !== undefined || SKILL_FILE.test(basename(location.file));
  if (heading.document.entries.length === 0 && !isNamedSo)
    throw badSkill("The file has no front matter, and is not named SKILL.md.");
  const settings = readSkapiBlock(heading.document, heading.warnings);
  const [own, shared] = [snapshotFolder(listing), pluginFiles?.snapshot()];
  if (shared?.ok === false) heading.warnings.push(shared.error);
  const snapshot = shared?.ok ? withPluginFiles(location, own, shared.value) : own;
  const handler = findHandler(snapshot);
  const place = placeOf(location);
  const sandboxed = options.isUnsandboxed?.(place, heading.fields.name) !== true;
  const runner: Runner =
    handler === undefined
      ? { type: "prompt" }
      : {
          type: sandboxed ? "sandboxed" : "unsandboxed",
          bundle: await bundleHandler(listing.root, handler, snapshot, sandboxed),
        };
  const { file: path, folder } = location;
  const plugin = handler === undefined ? location.plugin : undefined;
  return assembleSkill({ place, path, folder, plugin, runner }, heading, settings, snapshot);
}

/** All that follows from a skill's files, whether they come from its folder or from copies. */
export async function assembleSkill(
  {
    place,
    path,
    folder,
    plugin,
    runner,
  }: Pick<Skill, "place" | "folder" | "plugin" | "runner"> & { path: string },
  { source, document, fields, warnings }: Heading,
  settings: Settings,
  snapshot: FolderSnapshot,
): Promise<Skill> {
  const { minTier, authority } = settings.bounds;
  const handler = findHandler(snapshot);
  const bundle = "bundle" in runner ? runner.bundle : undefined;
  const documents = await ownDocuments(folder ?? dirname(path), snapshot, warnings);
  const texts = ownTexts(snapshot, folder ? warnings : []).filter(
    ({ source: name }) => (folder || name === handler) && !documents.names.has(name),
  );
  const { tolerate, ...declared } = authority;
  const schemas = { inputSchema: settings.input.json, outputSchema: settings.output.json };
  const privateTexts: PrivateText[] = [
    { source: "SKILL.md", kind: "prose", text: document.body },
    ...texts,
  ];
  const scripts = scriptsAmong(texts, bundle?.sources ?? []);
  const subagentTypes = pluginAgents({ folder, plugin }, texts, warnings);
  const inUse = textsInUse({ folder, plugin }, privateTexts, subagentTypes);
  const keys = readAgentKeys(document.entries);
  const skill: Skill = {
    ...asDeclared(settings, bundle !== undefined),
    ...snapshot,
    view: buildView({ ...fields, ...schemas, minTier }),
    runner,
    permitted: NOTHING_PERMITTED,
    scripts,
    expects: expectationsOf({
      arguments: keys.arguments,
      texts: inUse,
      scripts,
      handler: bundle?.code,
    }),
    configured: {},
    place,
    path,
    folder,
    plugin,
    source,
    needsApproval: [declared, tolerate].flatMap(Object.values).flat().length > 0,
    // The SKILL.md counts apart from `files`, since it may be a link.
    digest: canonicalHash([authority, source, [...snapshot.files]]),
    warnings,
    privateTexts: [...privateTexts, ...documents.texts],
    body: document.body,
    subagentTypes,
    references: [...texts, ...documents.texts]
      .filter((text) => !(bundle && text.kind === "code"))
      .map((text) => text.source)
      .filter((name) => !bundle?.sources.includes(name)),
  };
  return {
    ...skill,
    warnings: [...warnings, ...checkMarks(skill), ...servingWarnings(skill, keys)],
  };
}
