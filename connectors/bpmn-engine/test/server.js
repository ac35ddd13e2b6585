import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { parse } from "../src/json.js";

/**
 * @import { RequestListener } from "node:http"
 * @import { AddressInfo } from "node:net"
 * @import { TestContext } from "node:test"
 */

export const root = new URL("../../..", import.meta.url);
export const manual = readFileSync(new URL("docs/bpmn-engine.md", root), "utf8");

const folder = mkdtempSync(join(tmpdir(), "backstitch-bpmn-"));

const binary = process.env.BACKSTITCH_TEST_BINARY ?? join(folder, "backstitch");
if (!process.env.BACKSTITCH_TEST_BINARY) {
  execFileSync("go", ["build", "-o", binary, "./cmd/backstitch"], { cwd: root, stdio: "inherit" });
}

/** @type {(() => Promise<void>) | undefined} */
let stop;
after(async () => {
  await stop?.();
  rmSync(folder, { recursive: true });
});

/** The Backstitch server that the tests of one file share. Each has a definition of its own on it. */
export const server = await startServer();

let definitions = 0;

/** Returns a key that no definition on the server has. */
export function newKey() {
  return `process_${++definitions}`;
}

async function startServer() {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("BACKSTITCH_")));
  const options = { cwd: mkdtempSync(join(folder, "server-")), env };
  /** @param {string} role */
  const newToken = (role) => execFileSync(binary, ["token", "create", role, "--role", role], options).toString().trim();
  const [admin, token] = [newToken("admin"), newToken("engine")];

  const child = spawn(binary, ["serve", "--listen", "127.0.0.1:0"], { ...options, stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(child, "exit");
  stop = async () => {
    child.kill("SIGKILL");
    await exited;
  };
  const [line] = await once(createInterface(child.stdout), "line");
  const url = line.slice(line.indexOf("http://"));

  /**
   * Calls the API as an admin: a POST if there is a body.
   * @param {string} path
   * @param {object | string} [body] A string is YAML, and a FormData a form.
   */
  async function api(path, body, method = body ? "POST" : "GET") {
    const isForm = body instanceof FormData;
    const type = typeof body === "string" ? "application/yaml" : "application/json";
    const response = await fetch(`${url}/api/v1${path}`, {
      method,
      headers: { authorization: `Bearer ${admin}`, ...(!isForm && { "content-type": type }) },
      body: isForm || typeof body === "string" ? body : JSON.stringify(body),
    });
    const text = await response.text();
    assert.ok(response.ok, `${path}: ${text}`);
    return text && parse(text);
  }
  return { url, token, api };
}

/**
 * Serves on loopback for the length of the test, and returns the address.
 * @param {TestContext} t
 * @param {RequestListener} listener
 */
export async function listen(t, listener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => {
    server.close();
    server.closeAllConnections();
  });
  return `http://127.0.0.1:${/** @type {AddressInfo} */ (server.address()).port}`;
}
