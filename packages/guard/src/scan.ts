import { isJsonObject, type Json, type JsonObject } from "@skapi/protocol/json";
import type { Guarded } from "./guarded.ts";
import { type Corpus, corpusOf, fingerprint, type Source, weightOf } from "./corpus.ts";
import type { Letters } from "./letters.ts";
import { paced, type Steps } from "./pace.ts";
import { readAll } from "./readings.ts";
import { collectRuns, describeRun, lettersOf, type Run, splitEnds } from "./runs.ts";
import { Needles } from "./search.ts";
import { type Secret, secretsOf } from "./secrets.ts";
import { strandsOf } from "./strands.ts";

interface Reply {
  /** The skill that was called comes first. */
  ran: readonly Guarded[];
  input: JsonObject;
  output: JsonObject;
}

/** What one reply shows of one skill's private text. Only `skill` is for use outside the guard. */
export interface Exposure {
  skill: Guarded;
  /** The evidence, if the reply is too much whatever the peer has seen before. */
  recital: string | undefined;
  /** The evidence for its longest piece. */
  longest: string;
  /** Fingerprints of the private words that it shows. */
  prints: ReadonlySet<number>;
  owners: ReadonlyMap<number, Source>;
}

interface Suspect {
  skill: Guarded;
  corpus: Corpus;
  secrets: Secret[];
  runs: Map<number, Run>;
}

const RECITAL_WORDS = 15;
/** A longer run may lie across two windows of the input, so it is sought in overlapping parts. */
const MAX_NEEDLE = 256;
const WORDS_A_STEP = 4096;

function declaredKeys(schema: Json, keys: Set<string>): Set<string> {
  if (typeof schema !== "object" || schema === null) return keys;
  if (isJsonObject(schema) && isJsonObject(schema.properties)) {
    for (const key of Object.keys(schema.properties)) keys.add(key);
  }
  for (const child of Object.values(schema)) declaredKeys(child, keys);
  return keys;
}

/** Those that do not stand whole in what the caller already has. */
function* unknownTo<Item>(known: Json, found: Map<Item, Letters>): Steps<Set<Item>> {
  const needles = new Needles<{ item: Item }>();
  const missing = new Set<{ item: Item }>();
  for (const [item, letters] of found) {
    for (let at = 0; at === 0 || at + MAX_NEEDLE / 2 < letters.length; at += MAX_NEEDLE / 2) {
      const part = { item };
      missing.add(part);
      needles.add(letters.subarray(at, at + MAX_NEEDLE), part);
    }
    yield;
  }
  const reading = readAll(yield* strandsOf(known, new Set()), (letters) => {
    for (const part of needles.take(letters)) missing.delete(part);
  });
  while (!needles.isEmpty && !reading.next().done) yield;
  return new Set(Array.from(missing, ({ item }) => item));
}

function* expose({ skill, corpus }: Suspect, runs: Run[], secret?: Secret): Steps<Exposure[]> {
  const [longest] = runs.sort((a, b) => b.words - a.words);
  if (longest === undefined && secret === undefined) return [];
  const evidence = longest ? describeRun(corpus, longest) : "";
  const isRecital = longest !== undefined && longest.words >= RECITAL_WORDS;
  const prints = new Set<number>();
  let count = 0;
  for (const { from, to } of runs) {
    for (let word = from; word < to; word++) {
      if (weightOf(corpus, word, word + 1) > 0) prints.add(fingerprint(corpus, word));
      if (++count % WORDS_A_STEP === 0) yield;
    }
  }
  const shown = secret?.what ?? (isRecital ? evidence : undefined);
  const recital = shown && `the reply has ${shown}`;
  return [{ skill, recital, longest: evidence, prints, owners: corpus.owners }];
}

function* scan({ ran, input, output }: Reply, suspects: Suspect[]): Steps<Exposure[]> {
  const [called] = ran;
  if (called === undefined) return [];
  const sought = new Needles<Secret>();
  for (const secret of suspects.flatMap((one) => one.secrets)) sought.add(secret.letters, secret);

  const secrets: Secret[] = [];
  const strands = yield* strandsOf(output, declaredKeys(called.view.outputSchema, new Set()));
  yield* readAll(strands, (letters, disguise) => {
    for (const { corpus, runs } of suspects) collectRuns(corpus, letters, disguise, runs);
    for (const secret of sought.take(letters)) secrets.push(secret);
  });

  const found = new Map<Run | Secret, Letters>(secrets.map((secret) => [secret, secret.letters]));
  const splits = new Map<Run, ReturnType<typeof splitEnds>>();
  for (const { corpus, runs } of suspects) {
    for (const run of runs.values()) {
      found.set(run, lettersOf(corpus, run));
      const split = splitEnds(corpus, run);
      if (split.middle.words < RECITAL_WORDS) continue;
      splits.set(run, split);
      found.set(split.middle, lettersOf(corpus, split.middle));
      yield;
    }
  }
  if (found.size === 0) return [];
  // Were an echo of the caller's own words refused, the refusal would confirm a guess.
  const news = yield* unknownTo([input, { ...called.view }], found);

  const exposures: Exposure[] = [];
  for (const suspect of suspects) {
    const runs = [...suspect.runs.values()]
      .filter((run) => news.has(run))
      .flatMap((run) => {
        // What stands beside a long echo may lengthen it by chance. Only those words are new.
        const split = splits.get(run);
        return split && !news.has(split.middle) ? split.ends : run;
      });
    const secret = secrets.find((one) => one.skill === suspect.skill && news.has(one));
    exposures.push(...(yield* expose(suspect, runs, secret)));
  }
  return exposures;
}

/** One exposure for each skill whose private text the reply touches: none, for most replies. */
export async function scanReply(reply: Reply): Promise<Exposure[]> {
  const suspects: Suspect[] = [];
  for (const skill of new Set(reply.ran)) {
    const corpus = await corpusOf(skill);
    const secrets = secretsOf(skill);
    if (corpus.owners.size + secrets.length === 0) continue;
    suspects.push({ skill, corpus, secrets, runs: new Map() });
  }
  return suspects.length === 0 ? [] : paced(scan(reply, suspects));
}
