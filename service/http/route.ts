import type { HttpBindings } from "@hono/node-server";
import { type OpenAPIHono, type RouteConfig, z } from "@hono/zod-openapi";
import type { Context } from "hono";
import { Failure } from "../schemas/fields.ts";
import { type BodyRules, checked, readBody } from "./input.ts";

export type App = OpenAPIHono<{ Bindings: HttpBindings }>;
export type Call = Context<{ Bindings: HttpBindings }>;

type Shape = z.ZodRawShape;
type Fields<Of extends Shape> = z.output<z.ZodObject<Of>>;

export interface Operation<Params extends Shape, Query extends Shape, Body extends Shape> extends BodyRules {
  id: string;
  method: "get" | "post" | "put" | "delete";
  /** With parameters in braces. */
  path: string;
  summary: string;
  /** The command that does the same. */
  command?: string;
  /** Groups operations in the document. */
  tag?: string;
  params?: Params;
  query?: Query;
  headers?: Shape;
  body?: Body;
  /** Answers besides 200 and the errors. */
  responses?: RouteConfig["responses"];
}

export interface Input<Params extends Shape, Query extends Shape, Body extends Shape> {
  params: Fields<Params>;
  query: Fields<Query>;
  body: Fields<Body>;
}

export const jsonOf = (schema: z.ZodType, description: string) => ({
  description,
  content: { "application/json": { schema } },
});

/**
 * Adds an operation to the app and to its OpenAPI document. The same schemas check the request, and the compiler
 * holds the handler's result against `reply`.
 */
export function route<
  Params extends Shape,
  Query extends Shape,
  Body extends Shape,
  Reply extends z.ZodType = z.ZodNever,
>(
  app: App,
  operation: Operation<Params, Query, Body> & { reply?: Reply },
  handle: (input: Input<Params, Query, Body>, c: Call) => Promise<NoInfer<z.output<Reply>> | Response>,
): void {
  const { id, method, path, summary, command, reply, plain } = operation;
  const params = z.object(operation.params ?? {});
  // A misspelt option of a write must not be passed over. A read may carry a cache buster.
  const query = (method === "get" ? z.object : z.strictObject)(operation.query ?? {});
  const body = z.strictObject(operation.body ?? {});
  const content = {
    "application/json": { schema: body },
    ...Object.fromEntries((plain?.types ?? []).map((type) => [type, { schema: z.string() }])),
  };
  app.openAPIRegistry.registerPath({
    operationId: id,
    method,
    path,
    summary,
    ...(command && { "x-command": command }),
    ...(operation.tag && { tags: [operation.tag] }),
    request: {
      params,
      query,
      headers: z.object(operation.headers ?? {}),
      body: operation.body && { content, required: !body.safeParse({}).success },
    },
    responses: {
      ...(reply && { 200: jsonOf(reply, summary) }),
      ...operation.responses,
      "4XX": jsonOf(Failure, "The request is refused, and the message says what to change."),
      "5XX": jsonOf(Failure, "The work could not be done."),
    },
  });

  app.on(method, path.replace(/\{(\w+)\}/g, ":$1"), async (c) => {
    const input = {
      body: method === "get" ? {} : checked(body, await readBody(c.env.incoming, operation), "body"),
      params: checked(params, c.req.param(), "path"),
      query: checked(query, c.req.query(), "query"),
    };
    const result = await handle(input as Input<Params, Query, Body>, c);
    return result instanceof Response ? result : c.json(result as object);
  });
}
