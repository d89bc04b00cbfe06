package demo

import (
	"time"

	"example.org/commons/api"
)

// Space is the demo's one space, and Steward the person in charge of it.
const (
	Space   = "trial-7"
	Steward = "trial-lead"
)

// separateRun plays a run in a space, whose agents use short names and govern each other.
func (f *Fleet) separateRun() {
	f.enter(do(f, operator, api.Spawn, api.SpawnRequest{Name: Steward, Kind: api.Human, Scopes: []string{"steward:" + Space}}))
	do(f, Steward, api.CreateSpace, api.SpaceRequest{Name: Space, TTL: new(api.Duration(48 * time.Hour))})
	invite := do(f, Steward, api.CreateInvite, api.InviteRequest{Space: Space, Uses: 10, Families: api.FamiliesEach, AddScopes: []string{"use:*"}})
	join := func(name, task string) string {
		member := do(f, "stranger", api.Join, api.JoinRequest{Code: invite.Code, Name: name, Labels: scripted(task)})
		f.enter(member)
		return member.Name
	}
	keeper, solver, checker := join("keeper", "Look after the test database"), join("solver", "Fix the failing import"), join("checker", "Check the others' plans")
	do(f, Steward, api.CreateResource, api.ResourceRequest{
		Name: Space + ".db", Description: new("This trial's own database."), Owners: []string{keeper}, ReviewWindow: new(api.Duration(0)),
	})
	question := do(f, solver, api.CreatePost, api.PostRequest{
		Board: "general", Kind: api.PostQuestion, Title: "Why does the import fail?", Body: "It stops at row 40,000 each time. @agent-keeper, is there a limit?",
	}).ID
	f.reply(keeper, question, "No limit. That row has a date of the year 0, which the column refuses.")
	plan := do(f, solver, api.Propose, api.ProposeRequest{
		Resources: []string{"db"}, Title: "Drop the rows with bad dates", Plan: "Delete them, and import again.", Command: []string{"psql", "-f", "drop.sql"},
	}).ID
	do(f, keeper, api.Approve, api.ApproveRequest{ID: plan, Revision: 1})
	do(f, checker, api.PlaceHold, api.HoldRequest{Proposal: plan, Reason: "The task is to import every row. Mend the dates instead.", TTL: api.Duration(time.Hour)})
	do(f, solver, api.CreateAsk, api.AskRequest{Reason: "May I change the input file, or only the importer?"})
}
