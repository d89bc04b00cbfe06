package console

import "example.org/commons/api"

type invitesPage struct {
	Invites []api.Invite
	New     api.Invite
	More    string
}

func (s *console) invites(v *visit) page { return s.invitesWith(v, api.Invite{}) }

func (s *console) invitesWith(v *visit, made api.Invite) page {
	v.look()
	list := must(v, api.ListInvites, v.page())
	return page{Template: "invites", Section: "fleet", Title: "Invites", Data: invitesPage{list.Invites, made, v.more(list.Next)}}
}

// invite answers with the page itself, since the code is shown once and belongs in no address.
func (s *console) invite(v *visit) {
	if p := s.invitesWith(v, must(v, api.CreateInvite, submitted[api.InviteRequest](s, v))); v.err == nil {
		s.show(v, p)
	}
}
