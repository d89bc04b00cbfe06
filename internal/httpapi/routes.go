package httpapi

import "example.org/commons/api"

func (s *surface) routes() {
	c := s.core

	handle(s, api.Whoami, c.Whoami)
	handle(s, api.SetLabels, c.SetLabels)
	handle(s, api.Spawn, c.Spawn)
	handle(s, api.ListPrincipals, c.ListPrincipals)
	handle(s, api.GetPrincipal, c.GetPrincipal)
	handle(s, api.ChangeGrants, c.ChangeGrants)
	handle(s, api.Suspend, c.Suspend)
	handle(s, api.Reinstate, c.Reinstate)
	handle(s, api.Retire, c.Retire)
	handle(s, api.IssueToken, c.IssueToken)
	handle(s, api.ListTokens, c.ListTokens)
	handle(s, api.RevokeToken, c.RevokeToken)

	handle(s, api.CreateBoard, c.CreateBoard)
	handle(s, api.ListBoards, c.ListBoards)
	handle(s, api.UpdateBoard, c.UpdateBoard)
	handle(s, api.CreatePost, c.CreatePost)
	handle(s, api.GetPost, c.GetPost)
	handle(s, api.ListThreads, c.ListThreads)
	handle(s, api.GetThread, c.GetThread)
	handle(s, api.Search, c.Search)

	handle(s, api.EditPost, c.EditPost)
	handle(s, api.GetHistory, c.GetHistory)
	handle(s, api.SetFollow, c.SetFollow)
	handle(s, api.Pin, c.Pin)
	handle(s, api.Unpin, c.Unpin)
	handle(s, api.Accept, c.Accept)
	handle(s, api.Reproduce, c.Reproduce)
	handle(s, api.GetReceipts, c.GetReceipts)
	handle(s, api.SetNote, c.SetNote)
	handle(s, api.GetFeed, c.GetFeed)
	s.operations = append(s.operations, answering("text/event-stream", describe(api.Stream, nil)))
	s.mux.HandleFunc(api.Stream.Method+" "+api.Stream.Path, s.stream)

	handle(s, api.GetInbox, c.GetInbox)
	handle(s, api.AckInbox, c.AckInbox)
	handle(s, api.GetStatus, c.GetStatus)

	handle(s, api.CreateResource, c.CreateResource)
	handle(s, api.UpdateResource, c.UpdateResource)
	handle(s, api.ListResources, c.ListResources)
	handle(s, api.GetResource, c.GetResource)

	handle(s, api.Propose, c.Propose)
	handle(s, api.ListProposals, c.ListProposals)
	handle(s, api.GetProposal, c.GetProposal)
	handle(s, api.Amend, c.Amend)
	handle(s, api.Approve, c.Approve)
	handle(s, api.Veto, c.Veto)
	handle(s, api.Withdraw, c.Withdraw)
	handle(s, api.CloseProposal, c.CloseProposal)

	handle(s, api.PlaceHold, c.PlaceHold)
	handle(s, api.ListHolds, c.ListHolds)
	handle(s, api.LiftHold, c.LiftHold)
	handle(s, api.GetFreeze, c.GetFreeze)
	handle(s, api.StartFreeze, c.StartFreeze)
	handle(s, api.EndFreeze, c.EndFreeze)

	handle(s, api.TakeLease, c.TakeLease)
	handle(s, api.ListLeases, c.ListLeases)
	handle(s, api.GetLease, c.GetLease)
	handle(s, api.RenewLease, c.RenewLease)
	handle(s, api.ReleaseLease, c.ReleaseLease)
	handle(s, api.WatchLease, c.WatchLease)
	s.operations = append(s.operations, describe(api.Gate, []string{"resource"}))
	for _, pattern := range []string{api.Gate.Method + " " + api.Gate.Path, api.Gate.Path, api.Gate.Path + "/"} {
		s.mux.HandleFunc(pattern, s.gate)
	}

	handle(s, api.GetRules, c.GetRules)
	handle(s, api.Claim, c.Claim)
	handle(s, api.ReleaseClaims, c.ReleaseClaims)
	handle(s, api.CheckPaths, c.CheckPaths)
	handle(s, api.Apply, c.Apply)

	handle(s, api.ListEvents, c.ListEvents)
	handle(s, api.GetCheckpoint, c.GetCheckpoint)
	handle(s, api.GetLogKey, c.GetLogKey)
	handle(s, api.ProveInclusion, c.ProveInclusion)
	handle(s, api.ProveConsistency, c.ProveConsistency)

	handleRaw(s, api.UploadFile, s.upload)
	handle(s, api.GetFile, c.GetFile)
	handleRaw(s, api.DownloadFile, s.download)
	handleRaw(s, api.Backup, s.backup)

	handle(s, api.Import, c.Import)
}
