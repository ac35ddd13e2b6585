import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";

/** The PostgreSQL server for tests, if there is one. */
export const postgresURL = process.env.BACKSTITCH_TEST_DATABASE_URL;

/** Makes an empty schema. Returns the URL by which a server uses it, and the function that removes it. */
export function newSchema() {
  const name = `test_${randomUUID().replaceAll("-", "")}`;
  /** @param {string} statement */
  const execute = (statement) => execFileSync("psql", ["-qc", statement, postgresURL ?? ""], { stdio: "pipe" });
  execute(`CREATE SCHEMA ${name}`);
  return {
    url: `${postgresURL}${postgresURL?.includes("?") ? "&" : "?"}search_path=${name}`,
    drop: () => execute(`DROP SCHEMA ${name} CASCADE`),
  };
}
