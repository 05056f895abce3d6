import type { wrapLanguageModel } from "ai";

/** The AI SDK's contract with a provider, which `ai` itself does not export. */
export type Model = ReturnType<typeof wrapLanguageModel>;
export type ModelRequest = Parameters<Model["doGenerate"]>[0];
export type ModelAnswer = Awaited<ReturnType<Model["doGenerate"]>>;
export type AnswerStream = Awaited<ReturnType<Model["doStream"]>>["stream"];

/** A POST whose body is JSON text, as every provider's package makes them. */
export type Post = (url: string, init: RequestInit & { body?: string }) => Promise<Response>;
