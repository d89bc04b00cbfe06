package store

import (
	"errors"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
)

const findingColumns = "id, revision, expected, space, summary"

func findingFields(f *policy.Finding) []any {
	return []any{&f.ID, &f.Revision, &f.Expected, &f.Space, asJSON(&f.Finding)}
}

// PutFinding stores a finding with its evidence, which was encoded outside the writer.
func (tx *Tx) PutFinding(f policy.Finding, evidence string) error {
	f.Participants, f.Samples, f.Timeline = nil, nil, nil
	return tx.exec(writes(findings), upsert("findings", findingColumns+", resource, evidence"), append(findingFields(&f), f.Resource, evidence)...)
}

// SetExpected stores the event that marked a finding's place as expected, or 0.
func (tx *Tx) SetExpected(finding, event int64) error {
	return tx.exec(writes(findings), `UPDATE findings SET expected = ?, revision = revision + 1 WHERE id = ?`, event, finding)
}

// Finding gives a finding without its participants, samples and timeline.
func (tx *Tx) Finding(id int64) (policy.Finding, error) {
	return one(tx, reads(findings), findingFields, "SELECT "+findingColumns+" FROM findings WHERE id = ?", id)
}

// Evidence gives all of a finding.
func (tx *Tx) Evidence(id int64) (api.Finding, error) {
	return one(tx, reads(findings), func(f *api.Finding) []any { return []any{asJSON(f)} }, `SELECT evidence FROM findings WHERE id = ?`, id)
}

// Findings lists findings, newest first, as Finding gives them.
func (tx *Tx) Findings(w Window) ([]policy.Finding, error) {
	return list(tx, reads(findings), findingFields, "SELECT "+findingColumns+" FROM findings", new(filter), "id", true, w)
}

// FindingsOn gives a resource's findings, newest first. Those with "" are on none, or on several.
func (tx *Tx) FindingsOn(resource string) ([]policy.Finding, error) {
	return all(tx, reads(findings), findingFields, "SELECT "+findingColumns+" FROM findings WHERE resource = ? ORDER BY id DESC", resource)
}

// LatestFinding gives the id of a resource's newest finding, or 0.
func (tx *Tx) LatestFinding(resource string) (int64, error) {
	return one(tx, reads(findings), value[int64], `SELECT COALESCE(MAX(id), 0) FROM findings WHERE resource = ?`, resource)
}

// AddFindingStop records that a suspension was a response to a finding.
func (tx *Tx) AddFindingStop(finding int64, principal string, event int64) error {
	return tx.exec(writes(findingStops), `INSERT INTO finding_stops (finding, principal, event) VALUES (?, ?, ?)
		ON CONFLICT (finding, principal) DO UPDATE SET event = excluded.event`, finding, principal, event)
}

// TakeFindingStop forgets that a principal was suspended for a finding, and gives the event that did it, or 0.
func (tx *Tx) TakeFindingStop(finding int64, principal string) (int64, error) {
	event, err := one(tx, writes(findingStops), value[int64], `DELETE FROM finding_stops WHERE finding = ? AND principal = ? RETURNING event`, finding, principal)
	if errors.Is(err, ErrNotFound) {
		return 0, nil
	}
	return event, err
}

// HasFindingStops reports whether any is on record for a finding.
func (tx *Tx) HasFindingStops(finding int64) (bool, error) {
	return one(tx, reads(findingStops), value[bool], `SELECT EXISTS (SELECT 1 FROM finding_stops WHERE finding = ?)`, finding)
}

// DropFinding forgets a finding with its evidence.
func (tx *Tx) DropFinding(id int64) error {
	if err := tx.exec(writes(findingStops), `DELETE FROM finding_stops WHERE finding = ?`, id); err != nil {
		return err
	}
	return tx.exec(writes(findings), `DELETE FROM findings WHERE id = ?`, id)
}
