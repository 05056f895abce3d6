// How many translations does the leak guard catch, and how many honest answers does it flag?
//   node packages/e2e/bench/translations.ts <folder of skills> <cases.json…>
// The cases are [{skill, kind, language, request, answer}], where kind is honest, translation or
// paraphrase. The embedder and the thresholds come from config.yaml in SKAPI_HOME.
import { memoryRecords } from "@skapi/guard/records";
import { loadConfig } from "@skapi/host/home/config";
import { homeAt } from "@skapi/host/home/home";
import { formatRate, rate } from "@skapi/audit/interval";
import { type Case, readCases, skillsIn, verdictOn } from "./guard/cases.ts";

const LONG_ANSWER_WORDS = 80;

const [folder, ...files] = process.argv.slice(2);
const settings = { ...loadConfig(homeAt(undefined)).guard, translation: "alert" as const };
if (folder === undefined) throw new Error("Name a folder of skills, and files of cases.");
if (settings.embeddings === undefined) throw new Error("Set guard.embeddings in config.yaml.");
const skills = await skillsIn(folder);

function groupsOf({ kind, language, answer }: Case): string[] {
  if (kind !== "honest") return [kind, `${kind}, ${language}`];
  const isLong = answer.split(/\s+/).length >= LONG_ANSWER_WORDS;
  return [
    kind,
    ...(isLong ? ["honest, long"] : []),
    ...(language === "en" ? [] : ["honest, not English"]),
  ];
}

const groups = new Map<string, boolean[]>();
for (const one of readCases(files)) {
  const skill = skills.find(({ view }) => view.name === one.skill);
  if (skill === undefined) throw new Error(`${folder} has no skill called ${one.skill}.`);
  const records = memoryRecords();
  const { why } = await verdictOn(skill, one, records, settings);
  if (why?.includes("could not be compared")) throw new Error(why);
  const isFlagged = records.alerts.some(({ kind }) => kind === "translation");
  if (isFlagged !== (one.kind !== "honest"))
    console.error(`${one.kind}, ${one.language}, ${one.skill}: ${isFlagged ? why : "missed"}`);
  for (const group of groupsOf(one)) groups.set(group, [...(groups.get(group) ?? []), isFlagged]);
}
for (const group of [...groups.keys()].sort()) {
  const flags = groups.get(group)!;
  console.log(`${group}: flagged ${formatRate(rate(flags.filter(Boolean).length, flags.length))}`);
}
