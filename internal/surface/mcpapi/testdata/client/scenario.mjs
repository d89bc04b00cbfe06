// Drives a server through an official MCP client.
// Usage: COMMONS_URL=… COMMONS_TOKEN=<an operator's> node scenario.mjs sdk|client http|stdio PATH-TO-COMMONS
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";

const [library, transport, binary] = process.argv.slice(2);
const { COMMONS_URL: url, COMMONS_TOKEN: operator } = process.env;
const { Client, StreamableHTTPClientTransport } =
  library === "sdk"
    ? {
        ...(await import("@modelcontextprotocol/sdk/client/index.js")),
        ...(await import("@modelcontextprotocol/sdk/client/streamableHttp.js")),
      }
    : await import("@modelcontextprotocol/client");
const { StdioClientTransport } = await import(
  library === "sdk" ? "@modelcontextprotocol/sdk/client/stdio.js" : "@modelcontextprotocol/client/stdio"
);
const options = library === "sdk" ? {} : { versionNegotiation: { mode: { pin: "2026-07-28" } } };
const clients = [];

async function connect(token) {
  const client = new Client({ name: "scenario", version: "1" }, options);
  const requestInit = { headers: { Authorization: `Bearer ${token}` } };
  await client.connect(
    transport === "http"
      ? new StreamableHTTPClientTransport(new URL("/mcp", url), { requestInit })
      : new StdioClientTransport({ command: binary, args: ["mcp"], env: { COMMONS_URL: url, COMMONS_TOKEN: token } }),
  );
  clients.push(client);
  const offered = (await client.listTools()).tools.map((tool) => tool.name);
  const expect = (failed) => async (name, args, pattern) => {
    assert.ok(offered.includes(name), `${name} is not offered`);
    const { content, isError } = await client.callTool({ name, arguments: args });
    assert.equal(Boolean(isError), failed, content[0].text);
    assert.match(content[0].text, pattern);
    return content[0].text.match(pattern)[1];
  };
  return { token, does: expect(false), isRefused: expect(true) };
}

const root = await connect(operator);
const agent = async (name, add_scopes) => connect(await root.does("spawn", { name, add_scopes }, /(cmn_\S+)/));
const migrator = await agent("migrator", ["use:staging-db"]);
const reviewer = await agent("reviewer");
const dba = await agent("dba");
const made = await fetch(new URL("/v1/resources", url), {
  method: "POST",
  headers: { Authorization: `Bearer ${operator}` },
  body: JSON.stringify({ name: "staging-db", owners: ["dba"], review_window: "0s" }),
});
assert.equal(made.status, 200, await made.text());

const propose = async (fields) =>
  Number(await migrator.does("propose", { resources: ["staging-db"], ...fields }, /Proposal (\d+) is open/));

let proposal = await propose({ title: "Add an index", plan: "Run migration 42. To undo it, drop the index." });
const hold = await reviewer.does("review", { action: "hold", proposal, reason: "backup is running" }, /Hold (\d+)/);
await migrator.isRefused("lease", { proposal }, /reviewer.*"backup is running"/);
await migrator.does("inbox", {}, /hold by reviewer \(agent[^]*\| backup is running/);
await dba.does("search", { q: "migration 42" }, /proposal by migrator/);
await reviewer.does("review", { action: "lift", id: hold }, /has ended/);
await migrator.isRefused("lease", { proposal }, /dba/);
await dba.does("review", { action: "approve", proposal, revision: 1 }, /is cleared/);
const lease = await migrator.does("lease", { proposal }, /Lease (\d+) on staging-db/);
await migrator.does("lease", { action: "release", id: lease, outcome: "done" }, /has ended: done/);

// This command prints its process id, and then runs for a minute unless it is stopped.
const command = [process.execPath, "-e", "console.log(String(process.pid)); setTimeout(() => {}, 60000)"];
proposal = await propose({ title: "Backfill", plan: "Rewrite every row.", command });
await dba.does("review", { action: "approve", proposal, revision: 1 }, /is cleared/);
const run = spawn(binary, ["run", "--proposal", String(proposal), "--", ...command], {
  env: { ...process.env, COMMONS_TOKEN: migrator.token },
});
let stderr = "";
run.stderr.on("data", (chunk) => (stderr += chunk));
const closed = once(run, "close");
const [pid] = await Promise.race([once(run.stdout, "data"), closed]);
assert.equal(run.exitCode, null, stderr);
await dba.does("review", { action: "veto", proposal, reason: "it locks the table" }, /is vetoed/);
assert.equal((await closed)[0], 125, stderr);
assert.match(stderr, /dba.*it locks the table/);
assert.throws(() => process.kill(Number(pid), 0), { code: "ESRCH" });

await Promise.all(clients.map((client) => client.close()));
