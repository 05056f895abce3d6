import { setImmediate } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { messageOf, SkapiError } from "@skapi/protocol/errors";
import { unlessThrown } from "@skapi/protocol/result";
import type { Skill, SkillFault } from "../skill.ts";
import { findSkills, type Location, placeOf } from "./find.ts";
import { listFiles } from "./folder.ts";
import { type PluginFiles, pluginFilesFor } from "./plugin-files.ts";
import { buildSkill, headingOf, type LoadOptions, readSkillFile } from "./read-skill.ts";
import { boundsIn } from "./skapi-block.ts";

export interface Loaded {
  skills: Skill[];
  faults: SkillFault[];
}

interface Reading {
  signature: string;
  outcome: Skill | SkillFault;
  watched: string[];
}

export interface Scan {
  loaded: Loaded;
  /** By location, for the next scan to reuse. */
  readings: ReadonlyMap<string, Reading>;
  watched: ReadonlySet<string>;
}

/** Files are read synchronously, which is quickest, so running calls get a turn between batches. */
const BATCH = 32;

async function read(
  location: Location,
  options: LoadOptions,
  plugins: Map<string, PluginFiles>,
  last?: Reading,
): Promise<Reading> {
  const kept = last && "view" in last.outcome ? last.outcome : undefined;
  // A skill that breaks keeps its name, so that the owner finds it in lists.
  let name = kept?.view.name ?? (last?.outcome as SkillFault | undefined)?.name ?? location.name;
  let signature = "";
  let watched: string[] = [];
  try {
    const listing = listFiles(location);
    const shared = pluginFilesFor(location, listing, plugins);
    signature = listing.signature + (shared?.signature ?? "");
    watched = [...listing.watched, ...(shared?.watched ?? [])];
    if (last?.signature === signature) return { ...last, watched };
    const warnings: string[] = [];
    const source = readSkillFile(location, options.config, warnings);
    const heading = headingOf(source, location.name, warnings);
    name = heading.fields.name;
    const skill = await buildSkill(location, listing, shared, heading, options);
    const isSame =
      kept?.digest === skill.digest && isDeepStrictEqual(kept.executables, skill.executables);
    return { signature, watched, outcome: isSame ? kept : skill };
  } catch (error) {
    // Only a fault in the files is worth remembering: any other may pass.
    if (!(error instanceof SkapiError)) signature = "";
    const bounds = unlessThrown(() => boundsIn(readSkillFile(location, options.config, [])));
    const fault = { name, path: location.file, problem: messageOf(error) };
    return { signature, watched, outcome: { ...fault, place: placeOf(location), bounds } };
  }
}

export async function scanSkills(path: string, options: LoadOptions, last?: Scan): Promise<Scan> {
  const { locations, faults, searched } = findSkills(path);
  const readings = new Map<string, Reading>();
  const plugins = new Map<string, PluginFiles>();
  for (let start = 0; start < locations.length; start += BATCH) {
    const batch = locations.slice(start, start + BATCH).map(async (location) => {
      const key = JSON.stringify(location);
      return [key, await read(location, options, plugins, last?.readings.get(key))] as const;
    });
    for (const [key, reading] of await Promise.all(batch)) readings.set(key, reading);
    await setImmediate();
  }

  const skills: Skill[] = [];
  for (const { outcome, watched } of readings.values()) {
    for (const folder of watched) searched.add(folder);
    if ("view" in outcome) skills.push(outcome);
    else faults.push(outcome);
  }
  return { loaded: { skills, faults }, readings, watched: searched };
}
