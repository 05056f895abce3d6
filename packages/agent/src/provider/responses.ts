import { createOpenAI } from "@ai-sdk/openai";
import type { APICallError } from "ai";
import type { ModelEndpoint } from "../model-config.ts";
import { inDialectOf } from "./dialects.ts";
import { transportTo } from "./transport.ts";
import type { ProviderModel } from "./types.ts";

/**
 * Nothing is kept at the provider, so the reasoning comes back encrypted and goes out with the next
 * request. The package would ask for it only of the models whose names it knows.
 */
const STATELESS = { openai: { store: false, include: ["reasoning.encrypted_content"] } };
const AZURE_PATH = /\/openai(?:\/v1|\/deployments\/([^/]+))?$/;
const NO_SUCH_API = /OperationNotSupported|operation is unsupported|Responses API/i;

/** Azure has the API at one address, with no version, and a deployment's name as the model's. */
function responsesEndpoint(endpoint: ModelEndpoint): ModelEndpoint {
  const path = endpoint.provider === "azure" ? AZURE_PATH.exec(endpoint.url) : null;
  if (path === null) return endpoint;
  const query = new URLSearchParams(endpoint.query);
  query.delete("api-version");
  const url = endpoint.url.replace(AZURE_PATH, "/openai/v1");
  return { ...endpoint, url, name: path[1] ?? endpoint.name, query: query.toString() };
}

function lacksTheApi(error: unknown): boolean {
  const { statusCode = 0, responseBody = "" } = Object(error) as Partial<APICallError>;
  return (
    [404, 405, 501].includes(statusCode) || (statusCode === 400 && NO_SUCH_API.test(responseBody))
  );
}

/** OpenAI's Responses API, or `chat` for a gateway, a region or a model that is without it. */
export function responsesModel(
  given: ModelEndpoint,
  headers: Record<string, string>,
  chat: () => Promise<ProviderModel>,
): ProviderModel {
  const endpoint = responsesEndpoint(given);
  const responses = createOpenAI({
    baseURL: endpoint.url,
    apiKey: endpoint.key ?? "none",
    headers,
    fetch: inDialectOf(transportTo(endpoint)) as typeof fetch,
  }).responses(endpoint.name);
  let hasAnswered = false;
  let instead: ProviderModel | undefined;
  return {
    async doGenerate(request) {
      if (instead) return instead.doGenerate(request);
      try {
        const answer = await responses.doGenerate({ ...request, providerOptions: STATELESS });
        hasAnswered = true;
        return answer;
      } catch (error) {
        if (hasAnswered || !lacksTheApi(error)) throw error;
        const model = await chat();
        const answer = await model.doGenerate(request);
        instead = model;
        return answer;
      }
    },
  };
}
