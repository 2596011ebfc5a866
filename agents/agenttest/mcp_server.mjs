// An MCP server on stdin and stdout, for tests. `greet` answers at once. `ask` puts a question to the person, and
// returns their answer as JSON.
import { createInterface } from "node:readline";

const tools = [
  { name: "greet", description: "Greet someone", properties: { name: { type: "string" } } },
  { name: "ask", description: "Ask the person", properties: { kind: { type: "string" } } },
].map(({ properties, ...tool }) => ({
  ...tool,
  inputSchema: { type: "object", properties },
  annotations: { readOnlyHint: true },
}));

const questions = {
  confirm: { message: "Deploy now?", requestedSchema: { type: "object", properties: {} } },
  form: {
    message: "Where to?",
    requestedSchema: {
      type: "object",
      properties: {
        target: { type: "string", title: "Target", enum: ["staging", "production"] },
        replicas: { type: "integer", title: "Replicas", minimum: 1, maximum: 9 },
        notify: { type: "boolean", title: "Notify" },
        note: { type: "string", title: "Note" },
      },
      required: ["target", "replicas"],
    },
  },
  link: { mode: "url", message: "Sign in first.", url: "https://example.com/sign-in", elicitationId: "sign-in" },
};

const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const say = (id, text) => send({ id, result: { content: [{ type: "text", text }] } });
const waiting = new Map(); // the call behind each question

function call(id, { name, arguments: input = {} }) {
  if (name === "greet") return say(id, `Hello, ${input.name}.`);
  waiting.set(`ask-${id}`, id);
  send({ id: `ask-${id}`, method: "elicitation/create", params: questions[input.kind ?? "confirm"] });
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params, result, error } = JSON.parse(line);
  if (id === undefined) continue;
  switch (method) {
    case undefined:
      say(waiting.get(id), JSON.stringify(result ?? { error }));
      break;
    case "initialize": {
      const serverInfo = { name: "desk", version: "1" };
      send({ id, result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo } });
      break;
    }
    case "ping":
      send({ id, result: {} });
      break;
    case "tools/list":
      send({ id, result: { tools } });
      break;
    case "tools/call":
      call(id, params);
      break;
    default:
      send({ id, error: { code: -32601, message: `No method ${method}` } });
  }
}
