import { hasItsReasoning, type PromptBlock, STRICT_KEY, type StrictApi } from "./api.ts";

const FINISH_REASONS = {
  stop: "STOP",
  calls: "STOP",
  length: "MAX_TOKENS",
  refusal: "PROHIBITED_CONTENT",
};

function blockOf({
  functionCall: call,
  functionResponse: result,
  inlineData: image,
  text,
}: any): Omit<PromptBlock, "isModels"> {
  if (call) return { kind: "call", id: call.id, text: JSON.stringify([call.name, call.args]) };
  if (result)
    return {
      kind: "result",
      id: result.id,
      text: result.response.content ?? result.response.error,
    };
  if (image) return { kind: "image", text: `data:${image.mimeType};base64,${image.data}` };
  return { kind: "text", text };
}

function countOf(key: string, content: any): number {
  return content?.parts.filter((part: any) => key in part).length ?? 0;
}

export const GOOGLE_API: StrictApi = {
  model: "gemini-3.1-pro-preview",
  base: "/v1beta",
  path: "/v1beta/models/gemini-3.1-pro-preview:generateContent",
  tooLong:
    "The input token count (1100000) exceeds the maximum number of tokens allowed (1048576).",
  read: ({ systemInstruction, tools = [], toolConfig, contents }) => ({
    system: systemInstruction?.parts.map((part: any) => part.text).join("") ?? "",
    tools,
    toolChoice: toolConfig?.functionCallingConfig.mode.toLowerCase() ?? "auto",
    blocks: contents.flatMap(({ role, parts }: any) =>
      parts.map((part: any) => ({
        ...blockOf(part),
        isModels: role === "model",
        signature: part.thoughtSignature,
      })),
    ),
  }),
  rules: {
    "The key is missing": ({ headers }) => headers["x-goog-api-key"] === STRICT_KEY,
    "A function call is missing its thought_signature": hasItsReasoning,
    "The responses to parallel calls must be in one message": ({ body: { contents } }) =>
      contents.every(
        (content: any, at: number) =>
          countOf("functionCall", content) === countOf("functionResponse", contents[at + 1]),
      ),
    "contents.parts must not be empty": ({ body }) =>
      body.contents.every(({ parts }: any) => parts.length > 0),
    "parameters has a keyword that only parametersJsonSchema takes": ({ body: { tools = [] } }) =>
      tools
        .flatMap((tool: any) => tool.functionDeclarations)
        .every(
          ({ parameters = {} }: any) =>
            !/"(\$schema|additionalProperties|propertyNames)":/.test(JSON.stringify(parameters)),
        ),
  },
  answer({ text, calls, end, signature: thoughtSignature, usage }) {
    const parts = [
      ...(text ? [{ text, ...(calls.length === 0 && { thoughtSignature }) }] : []),
      ...calls.map(({ id, name, input: args }, at) => ({
        functionCall: { id, name, args },
        ...(at === 0 && { thoughtSignature }),
      })),
    ];
    return {
      body: {
        candidates: [{ content: { role: "model", parts }, finishReason: FINISH_REASONS[end] }],
        usageMetadata: {
          promptTokenCount: usage.input,
          cachedContentTokenCount: usage.cached,
          candidatesTokenCount: usage.output - usage.reasoning,
          thoughtsTokenCount: usage.reasoning,
        },
      },
    };
  },
};
