// Proposes work on the resource named by its argument, waits for consent, and does it under a lease.
// Needs COMMONS_URL and COMMONS_TOKEN. Run it with Node 22: node --experimental-strip-types agent.mts RESOURCE

type Proposal = { id: number; state: string; summary: string };
type Lease = { id: number };
type Problem = { detail: string; hint: string };

async function call<Reply>(method: string, path: string, body?: object): Promise<Reply> {
  const reply = await fetch(process.env.COMMONS_URL + path, {
    method,
    body: body && JSON.stringify(body),
    headers: {
      Authorization: `Bearer ${process.env.COMMONS_TOKEN}`,
      "Idempotency-Key": crypto.randomUUID(), // a retry would send the same one
    },
  });
  if (!reply.ok) {
    const problem = (await reply.json()) as Problem;
    throw new Error(`${problem.detail}. ${problem.hint}`);
  }
  return (await reply.json()) as Reply;
}

const resource: string = process.argv[2];
let proposal = await call<Proposal>("POST", "/v1/proposals", { resources: [resource], title: "Add an index", plan: "Build it concurrently." });
while (proposal.state === "open" || proposal.state === "held") {
  console.log(proposal.summary);
  proposal = await call<Proposal>("GET", `/v1/proposals/${proposal.id}?wait=50s`);
}

const lease = await call<Lease>("POST", "/v1/leases", { proposal: proposal.id, wait: "50s" });
for (const step of ["create", "analyze"]) {
  await call("GET", `/v1/gate/${resource}`); // throws after a hold or a veto
  console.log("step:", step);
  await call("POST", `/v1/leases/${lease.id}/renew`);
}
await call("POST", `/v1/leases/${lease.id}/release`, { outcome: "done" });
