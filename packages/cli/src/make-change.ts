import { previewChange } from "@skapi/client/previews";
import { previewSentences } from "@skapi/client/words/preview";
import type { ChangeAnswer, ChangeName, ChangeRequest } from "@skapi/protocol/control/changes";
import type { Cli } from "./cli.ts";
import { type Line, oneLine, warn } from "./terminal.ts";

/** Makes a change of access, and prints what the console would have shown before it. */
export async function makeChange<Name extends ChangeName>(
  cli: Cli,
  name: Name,
  request: ChangeRequest<Name>,
  advice: (answer: ChangeAnswer<Name>) => Line[] = () => [],
): Promise<ChangeAnswer<Name>> {
  const { preview, commit } = await previewChange(await cli.control(), name, request);
  const answer = await commit();
  cli.print(answer, () => [...previewSentences(preview).map(oneLine), ...advice(answer)]);
  warn(preview.warnings);
  return answer;
}
