package console

import "example.org/commons/api"

func (s *console) inbox(v *visit) page {
	return page{Template: "inbox", Section: "inbox", Title: "Inbox", Data: must(v, api.GetInbox, api.InboxRequest{})}
}
