package store

import (
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
)

const proposalColumns = "id, proposer, board, resources, revision, version, paths, pins, duration, created_at, revised_at, " +
	"approvals, needs_operator, lease, ended, settled, requests, space, retries, failures, failed_at, not_run, " + stopColumns

var (
	selectProposal = "SELECT " + proposalColumns + ", " + shown("stop_event", event.TextBody) + ", " +
		shown("version", event.TextTitle) + ", " + text("version", event.TextCommand) + " FROM proposals"
	putProposal = upsert("proposals", proposalColumns)
)

func proposalValues(p *policy.Proposal) []any {
	return append([]any{
		&p.ID, &p.Proposer, &p.Board, asJSON(&p.Resources), &p.Revision, &p.Version, asJSON(&p.Paths), asJSON(&p.Pins), (*int64)(&p.Duration),
		at(&p.CreatedAt), at(&p.RevisedAt), asJSON(&p.Approvals), &p.NeedsOperator, &p.Lease, &p.Ended, &p.Settled, asJSON(&p.Requests), &p.Space,
		&p.Retries, &p.Failures, at(&p.FailedAt), &p.NotRun,
	}, stopFields(&p.End)...)
}

func proposalFields(p *policy.Proposal) []any {
	return append(proposalValues(p), &p.End.Reason, &p.Title, asJSON(&p.Command))
}

// PutProposal stores a proposal. Its title and command are texts of its Version. Its resources never change.
func (tx *Tx) PutProposal(p policy.Proposal) error {
	if err := tx.exec(writes(proposals.id(p.ID)), putProposal, proposalValues(&p)...); err != nil {
		return err
	}
	if err := tx.putOnResources(p.Resources, ofProposal, p.ID, foreverUnless(p.Settled)); err != nil {
		return err
	}
	if p.Tried() {
		if err := tx.putOnResources(p.Resources, ofWork, p.ID, foreverUnless(p.Settled || !p.Started())); err != nil {
			return err
		}
	}
	if p.Ended != api.StateVetoed {
		return nil
	}
	return tx.putOnResources(p.Resources, ofVeto, p.ID, micros(p.End.At.Add(policy.TwinsBoundFor)))
}

// Proposal gives a proposal.
func (tx *Tx) Proposal(id int64) (policy.Proposal, error) {
	return cached(tx, idName("proposal", id), func() (policy.Proposal, error) {
		return one(tx, reads(proposals.id(id), texts, hiddenReasons), proposalFields, selectProposal+" WHERE id = ?", id)
	})
}

// VetoedOn gives the proposals on the resources whose vetoes have bound twins since a time.
func (tx *Tx) VetoedOn(names []string, since time.Time) ([]policy.Proposal, error) {
	return loadOn(tx, names, ofVeto, micros(since), tx.Proposal)
}

// UnsettledOn gives the ids of the proposals on the resources that have not ended, or still block them.
func (tx *Tx) UnsettledOn(names []string) ([]int64, error) {
	return tx.idsOn(names, ofProposal, forever)
}

// StartedOn gives those of UnsettledOn whose work has begun.
func (tx *Tx) StartedOn(names []string) ([]int64, error) { return tx.idsOn(names, ofWork, forever) }

// ProposalFilter picks proposals. An empty field picks all.
type ProposalFilter struct {
	Resource, Proposer, Family, Space string
	Settled                           bool      // include them
	Started                           bool      // only those with an attempt under way
	UnusedSince                       time.Time // only those with no attempt under way, that were revised before this
}

func (by ProposalFilter) where() *filter {
	return new(filter).
		and(by.Space != "", "space = ?", by.Space).
		and(by.Resource != "", onResource, by.Resource, ofProposal.name, foreverUnless(by.Settled)).
		and(by.Proposer != "", "proposer = ?", by.Proposer).
		and(by.Family != "", "proposer IN (SELECT name FROM principals WHERE "+inFamily+")", by.Family, by.Family, by.Family).
		and(!by.Settled, "NOT settled").
		and(by.Started, "lease <> 0").
		and(!by.UnusedSince.IsZero(), "lease = 0 AND revised_at <= ?", micros(by.UnusedSince))
}

// Proposals lists proposals, newest first.
func (tx *Tx) Proposals(by ProposalFilter, w Window) ([]policy.Proposal, error) {
	return list(tx, reads(proposals, proposalsOn, principals, texts, hiddenReasons), proposalFields, selectProposal, by.where(), "id", true, w)
}

// ProposalIDs is Proposals for a reader that passes over many, and finds them in the cache.
func (tx *Tx) ProposalIDs(by ProposalFilter, w Window) ([]int64, error) {
	return list(tx, reads(proposals, proposalsOn, principals), value[int64], "SELECT id FROM proposals", by.where(), "id", true, w)
}
