import { createHash, generateKeyPairSync, randomUUID, sign } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** @param {object} value */
const encode = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");

/**
 * Starts an OpenID Connect provider on loopback that vouches for one person. It is down until `up` is set.
 * @param {object} person The claims about them.
 */
export async function startProvider(person) {
  const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  /** @type {Map<string, URLSearchParams>} */
  const grants = new Map();

  const server = createServer(async (request, response) => {
    const { issuer } = provider;
    const { pathname, searchParams: query } = new URL(request.url ?? "", issuer);
    /** @param {object} body */
    const answer = (body) => response.writeHead(200, { "Content-Type": "application/json" }).end(JSON.stringify(body));
    if (!provider.up) return response.writeHead(503).end();
    if (pathname === "/keys") return answer({ keys: [publicKey.export({ format: "jwk" })] });
    if (pathname === "/authorize") {
      const code = randomUUID();
      grants.set(code, query);
      const back = `${query.get("redirect_uri")}?code=${code}&state=${query.get("state")}`;
      return response.writeHead(302, { Location: back }).end();
    }
    if (pathname !== "/token") {
      const endpoints = { authorization_endpoint: `${issuer}/authorize`, token_endpoint: `${issuer}/token` };
      return answer({ issuer, jwks_uri: `${issuer}/keys`, ...endpoints });
    }
    const form = new URLSearchParams(await text(request));
    const grant = grants.get(form.get("code") ?? "");
    const challenge = createHash("sha256").update(form.get("code_verifier") ?? "").digest("base64url");
    if (grant?.get("code_challenge") !== challenge) return response.writeHead(400).end();
    const exp = Math.floor(Date.now() / 1000) + 600;
    const claims = { iss: issuer, aud: grant.get("client_id"), nonce: grant.get("nonce"), exp, ...person };
    const body = `${encode({ alg: "RS256" })}.${encode(claims)}`;
    const signature = sign("sha256", Buffer.from(body), privateKey).toString("base64url");
    return answer({ access_token: "unused", id_token: `${body}.${signature}` });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  const provider = { issuer: `http://127.0.0.1:${port}`, up: false, stop: () => server.close().closeAllConnections() };
  return provider;
}
