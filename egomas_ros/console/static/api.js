// Calls the console's JSON API.

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** Write a query, repeating the key of a list and leaving out what is empty. */
export function encode(parameters = {}) {
  const pairs = Object.entries(parameters).flatMap(([key, values]) =>
    [values].flat().map((value) => [key, value ?? ""]),
  );
  return `${new URLSearchParams(pairs.filter(([, value]) => value !== ""))}`.replaceAll("%3A", ":");
}

export const url = (path, parameters) => `api/${path}?${encode(parameters)}`;

const lost = (error) =>
  error.name === "AbortError" ? error : new Refusal("the console cannot be reached", 0);

export async function call(path, parameters, options) {
  let response;
  try {
    response = await fetch(url(path, parameters), options);
  } catch (error) {
    throw lost(error);
  }
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  throw new Refusal(body.detail ?? `the console answered ${response.status}`, response.status);
}

export async function get(path, parameters, signal) {
  const response = await call(path, parameters, { signal });
  return response.json().catch((error) => Promise.reject(lost(error)));
}

/** Wrap a loader so that each call, and `stop`, aborts the one before, whose result would be stale. */
export function newest(load, onProblem) {
  let running;
  const start = async (...given) => {
    running?.abort();
    running = new AbortController();
    try {
      await load(running.signal, ...given);
    } catch (error) {
      if (error instanceof Refusal) onProblem(error.message);
      else if (error.name !== "AbortError") throw error;
    }
  };
  return Object.assign(start, { stop: () => running?.abort() });
}

/** Give the time until which a load should not be repeated, so that an open page takes a tenth of a core. */
export const restAfter = (began) => performance.now() + Math.min(9 * (performance.now() - began), 60_000);

/** Ask a question, calling back with each stage. Aborting the signal cancels it. */
export async function ask(request, onStage, signal) {
  const headers = { "X-Egomas-Door": "console" };
  const options = { method: "POST", headers, body: JSON.stringify(request), signal };
  const { body } = await call("ask/stream", {}, options);
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop();
    for (const news of lines.map((line) => JSON.parse(line))) {
      if (news.reply) return news;
      onStage(news);
    }
  }
  throw new Refusal("the console stopped before it answered", 0);
}
