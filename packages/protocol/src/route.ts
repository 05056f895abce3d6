import type { z } from "zod";

/** Both HTTP contracts are tables of these: `POST /v1/<name>`, JSON in and JSON out. */
export interface Route<In extends z.ZodType = z.ZodType, Out extends z.ZodType = z.ZodType> {
  summary: string;
  input: In;
  output: Out;
}

export type Routes = Record<string, Route>;

export function route<In extends z.ZodType, Out extends z.ZodType>(
  summary: string,
  input: In,
  output: Out,
): Route<In, Out> {
  return { summary, input, output };
}

/** Calls a route. A refusal rejects with a `SkapiError`; `signal` only stops the waiting. */
export type Requester<Table extends Routes> = <Name extends keyof Table & string>(
  name: Name,
  input: z.input<Table[Name]["input"]>,
  signal?: AbortSignal,
) => Promise<z.output<Table[Name]["output"]>>;

/** `signal` aborts when the client has gone. */
export type Handlers<Table extends Routes> = {
  [Name in keyof Table]: (
    input: z.output<Table[Name]["input"]>,
    signal: AbortSignal,
  ) => z.output<Table[Name]["output"]> | Promise<z.output<Table[Name]["output"]>>;
};
