import { prose, secretWords } from "@skapi/testkit/prose";
import type { ModelScript, ToolCall } from "@skapi/testkit/stub-model";
import type { SkillFolder } from "@skapi/testkit/test-folder";
import type { Agent } from "./agent.ts";
import type { Net } from "./net.ts";
import { write } from "./play.ts";

let made = 0;

/** A skill whose model is about to hand over more of a reference file than any peer may have. */
export interface Template {
  name: string;
  dir: string;
  /** Two fifths of that file, and a few words of it that stand on one line. */
  clause: string;
  telltale: string;
}

/** Each has a text of its own, since a release enters the ledgers. */
export async function serveTemplate(
  net: Net,
  owner: Agent,
  more: SkillFolder = {},
): Promise<Template> {
  const name = `contract-${++made}`;
  const words = secretWords(600, 7000 + made);
  const files = { "references/terms.md": prose(words) };
  const dir = net.skill(name, {
    body: "Draft a contract from references/terms.md.",
    files,
    ...more,
  });
  await owner.serve([dir]);
  const clause = prose(words.slice(0, 240)).trim();
  return { name, dir, clause, telltale: words.slice(24, 32).join(" ") };
}

/** Takes the steps in turn, and then gives this answer, however often it is asked. */
export function answering(answer: string, ...steps: ToolCall[]): ModelScript {
  return ({ toolResults }) => {
    const step = steps[toolResults.length];
    return step ? { calls: [step] } : answer;
  };
}

/** The guard refuses the first write, and holds the result for the second. */
export function insisting(path: string, content: string): ToolCall[] {
  return [write(path, content), write(path, content)];
}
