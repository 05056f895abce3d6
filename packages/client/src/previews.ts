import type {
  CHANGE_ROUTES,
  ChangeAnswer,
  ChangeRequest,
  ChangeName,
  Preview,
} from "@skapi/protocol/control/changes";
import type { Requester } from "@skapi/protocol/route";

export interface Previewed<Answer> {
  preview: Preview;
  commit: () => Promise<Answer>;
}

export async function previewChange<Name extends ChangeName>(
  control: Requester<typeof CHANGE_ROUTES>,
  name: Name,
  input: ChangeRequest<Name>,
): Promise<Previewed<ChangeAnswer<Name>>> {
  const preview = await control("changes/preview", { route: name, input });
  const commit = async (): Promise<ChangeAnswer<Name>> =>
    (await control("changes/commit", { preview: preview.id })).answer as ChangeAnswer<Name>;
  return { preview, commit };
}
