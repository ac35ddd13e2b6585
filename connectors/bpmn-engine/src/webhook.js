import { Webhook } from "standardwebhooks";
import { parse } from "./json.js";

/**
 * @import { IncomingMessage, ServerResponse } from "node:http"
 * @import { Values } from "./json.js"
 */

const maxBody = 32 << 20;

/**
 * Returns a request listener that verifies deliveries, and answers each once `handle` has dealt with it.
 * A delivery that is repeated meanwhile waits for the same call.
 * @param {string} secret
 * @param {(event: Values) => Promise<void>} handle
 * @returns {(request: IncomingMessage, response: ServerResponse) => Promise<void>}
 */
export function receiver(secret, handle) {
  const webhook = new Webhook(secret);
  /** @type {Map<string, Promise<void>>} */
  const inProgress = new Map();

  return async (request, response) => {
    let event;
    try {
      const body = await readBody(request);
      webhook.verify(body, /** @type {Record<string, string>} */ (request.headers), { jsonParse: false });
      event = parse(body.toString());
    } catch (error) {
      response.writeHead(error instanceof RangeError ? 413 : 401).end();
      return;
    }

    const id = String(request.headers["webhook-id"]);
    const handling = inProgress.get(id) ?? handle(event).finally(() => inProgress.delete(id));
    inProgress.set(id, handling);
    try {
      await handling;
      response.writeHead(204).end();
    } catch (error) {
      response.writeHead(500, { "content-type": "text/plain" }).end(String(error));
    }
  };
}

/** @param {IncomingMessage} request */
async function readBody(request) {
  const chunks = [];
  let size = 0;
  for await (const chunk of request) {
    size += chunk.length;
    if (size > maxBody) throw new RangeError("The body is too large");
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
