package console

import "example.org/commons/api"

type invitesPage struct {
	Invites []api.Invite
	More    pager
}

func (s *console) invites(v *visit) page {
	list := must(v, api.ListInvites, v.page())
	return page{Template: "invites", Section: "fleet", Title: "Invites", Data: invitesPage{list.Invites, v.more(list.Next)}}
}

func createInvite(v *visit, in api.InviteRequest) answer {
	return answer{
		Says:  "You made an invite. Its code is shown only now. Give it to each sandbox, which runs:",
		Shown: "commons principal join " + must(v, api.CreateInvite, in).Code,
	}
}
