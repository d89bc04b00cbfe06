package store

import (
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
)

const proposalColumns = "id, proposer, board, resources, revision, version, paths, pins, duration, created_at, revised_at, " +
	"approvals, needs_operator, lease, ended, settled, " + stopColumns

var (
	selectProposal = "SELECT " + proposalColumns + ", " + shown("stop_event", TextBody) + ", " +
		shown("version", TextTitle) + ", " + text("version", TextCommand) + " FROM proposals"
	putProposal = upsert("proposals", proposalColumns)
)

func proposalValues(p *policy.Proposal) []any {
	return append([]any{
		&p.ID, &p.Proposer, &p.Board, asJSON(&p.Resources), &p.Revision, &p.Version, asJSON(&p.Paths), asJSON(&p.Pins), (*int64)(&p.Duration),
		at(&p.CreatedAt), at(&p.RevisedAt), asJSON(&p.Approvals), &p.NeedsOperator, &p.Lease, &p.Ended, &p.Settled,
	}, stopFields(&p.End)...)
}

func proposalFields(p *policy.Proposal) []any {
	return append(proposalValues(p), &p.End.Reason, &p.Title, asJSON(&p.Command))
}

// PutProposal stores a proposal. Its title and command are texts of its Version.
func (tx *Tx) PutProposal(p policy.Proposal) error {
	err := tx.change(rules, putProposal, proposalValues(&p)...)
	if err == nil {
		err = tx.putOnResources(p.Resources, ofProposal, p.ID, foreverUnless(p.Settled))
	}
	if err == nil && p.Started() {
		err = tx.putOnResources(p.Resources, ofWork, p.ID, foreverUnless(p.Settled))
	}
	if err == nil && p.Ended == api.StateVetoed {
		err = tx.putOnResources(p.Resources, ofVeto, p.ID, micros(p.End.At.Add(policy.TwinsBoundFor)))
	}
	return err
}

// Proposal gives a proposal.
func (tx *Tx) Proposal(id int64) (policy.Proposal, error) {
	return cached(tx, rules, idKey("proposal", id), func() (policy.Proposal, error) {
		return one(tx, proposalFields, selectProposal+" WHERE id = ?", id)
	})
}

func proposalID(p policy.Proposal) int64 { return p.ID }

// VetoedOn gives the proposals on the resources whose vetoes have bound twins since a time.
func (tx *Tx) VetoedOn(resources []string, since time.Time) ([]policy.Proposal, error) {
	return onEach(tx, proposalFields, selectProposal, proposalID, resources, ofVeto, since)
}

// UnsettledOn gives the proposals on the resources that have not ended, or still block them.
func (tx *Tx) UnsettledOn(resources []string, now time.Time) ([]policy.Proposal, error) {
	return onEach(tx, proposalFields, selectProposal, proposalID, resources, ofProposal, now)
}

// ProposalFilter picks proposals. An empty field picks all.
type ProposalFilter struct {
	Resource, Proposer string
	Settled            bool      // include them
	UnusedSince        time.Time // only those that have never run, and were revised before this
}

// Proposals lists proposals, newest first.
func (tx *Tx) Proposals(by ProposalFilter, w Window) ([]policy.Proposal, error) {
	f := new(filter).
		and(by.Resource != "", onResource, by.Resource, ofProposal, foreverUnless(by.Settled)).
		and(by.Proposer != "", "proposer = ?", by.Proposer).
		and(!by.Settled, "NOT settled").
		and(!by.UnusedSince.IsZero(), "lease = 0 AND revised_at <= ?", micros(by.UnusedSince))
	return list(tx, proposalFields, selectProposal, f, "id", true, w)
}
