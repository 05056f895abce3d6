// Describes the control API from its routes' own schemas. Run this file to write docs/openapi.json.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { CONTROL_ROUTES } from "../packages/protocol/src/control-api.ts";
import { BatchAnswer, BatchRequest, Job } from "../packages/protocol/src/control/calls.ts";
import { ErrorBody, PeerName } from "../packages/protocol/src/control/shapes.ts";
import { SkillView } from "../packages/protocol/src/view.ts";
import { SkillStatus } from "../packages/protocol/src/control/skills.ts";
import { OkrInfo, PeerDetail, PeerSummary } from "../packages/protocol/src/control/trust.ts";
import type { Route } from "../packages/protocol/src/route.ts";

export const OPENAPI_PATH = join(import.meta.dirname, "../docs/openapi.json");

/** The shapes that several routes share, under the names that a generated client gives them. */
const SHARED = {
  Failure: ErrorBody,
  Job,
  Okr: OkrInfo,
  PeerDetail,
  PeerName,
  PeerSummary,
  SkillStatus,
  SkillView,
};
const NAMES = new Map<unknown, string>(Object.entries(SHARED).map(([name, type]) => [type, name]));

/** Answers are described as inputs are, which leaves them open to new fields. */
function schemaOf(type: z.ZodType, defines?: string): object {
  const { $schema: _, ...schema } = z.toJSONSchema(type, {
    io: "input",
    override({ zodSchema, jsonSchema }) {
      // Bounds that only say "a safe integer", and patterns that repeat a format, help no reader.
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.format !== undefined) delete jsonSchema.pattern;

      const name = NAMES.get(zodSchema);
      if (name === undefined || name === defines) return;
      for (const key of Object.keys(jsonSchema)) delete jsonSchema[key];
      jsonSchema.$ref = `#/components/schemas/${name}`;
    },
  });
  return schema;
}

function content(type: z.ZodType, mediaType = "application/json"): object {
  return { [mediaType]: { schema: schemaOf(type) } };
}

function operation(name: string, { summary, input, output }: Route, answersAs?: string): object {
  return {
    operationId: name.replaceAll(/[/-](.)/g, (_, first: string) => first.toUpperCase()),
    summary,
    requestBody: { required: !input.safeParse({}).success, content: content(input) },
    responses: {
      200: { description: "Done.", content: content(output, answersAs) },
      default: { $ref: "#/components/responses/Error" },
    },
  };
}

const BATCH: Route = {
  summary: "Make several calls. Each is answered on a line of its own, when it ends.",
  input: BatchRequest,
  output: BatchAnswer,
};

export function openApiDocument(): object {
  const routes = Object.entries<Route>(CONTROL_ROUTES);
  return {
    openapi: "3.1.0",
    info: {
      title: "skapi control API",
      version: "1",
      description: "A running agent's URL and token are in run/core.json, in its home.",
    },
    servers: [{ url: "http://127.0.0.1:{port}", variables: { port: { default: "0" } } }],
    security: [{ token: [] }],
    paths: {
      ...Object.fromEntries(
        routes.map(([name, route]) => [`/v1/${name}`, { post: operation(name, route) }]),
      ),
      "/v1/call-batch": { post: operation("call-batch", BATCH, "application/x-ndjson") },
    },
    components: {
      schemas: Object.fromEntries(
        Object.entries(SHARED).map(([name, type]) => [name, schemaOf(type, name)]),
      ),
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      responses: {
        Error: {
          description: "Refused or failed.",
          content: content(z.object({ error: ErrorBody })),
        },
      },
    },
  };
}

if (import.meta.main) {
  writeFileSync(OPENAPI_PATH, `${JSON.stringify(openApiDocument(), null, 2)}\n`);
  execFileSync(join(import.meta.dirname, "../node_modules/.bin/oxfmt"), [OPENAPI_PATH]);
  console.log("Wrote docs/openapi.json.");
}
