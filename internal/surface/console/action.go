package console

import "example.org/commons/api"

// action is what the console does with one operation's form.
type action struct {
	operation string
	says      string // once it is done. It speaks of the past, since the page will go on changing around it.
	run       func(*visit) answer
}

// plain performs the operation with the form's fields.
func plain[In, Out any](route api.Route[In, Out], says string) action {
	return custom(route, says, func(v *visit, in In) answer {
		must(v, route, in)
		return answer{}
	})
}

// custom is for a form that needs more than plain does. run performs the operation, and may give other words or another page.
func custom[In, Out any](route api.Route[In, Out], says string, run func(*visit, In) answer) action {
	return action{route.Name, says, func(v *visit) answer {
		var in In
		v.fail(decode(v.r.PostForm, &in))
		v.fail(refuseZeros(v.r.PostForm, &in))
		if v.err != nil {
			return answer{}
		}
		return run(v, in)
	}}
}

// actions has every operation for which there is a form.
var actions = byOperation(
	plain(api.StartFreeze, ""), // the header tells, and keeps telling the truth
	custom(api.EndFreeze, "", endFreeze),
	plain(api.Approve, "You approved it."),
	plain(api.Veto, "You vetoed it."),
	plain(api.Withdraw, "You withdrew it."),
	plain(api.CloseProposal, "You closed it, so it no longer blocks its resources."),
	plain(api.PlaceHold, "You placed a hold."),
	custom(api.LiftHold, "You lifted the hold.", liftHold),
	plain(api.PlanMaintenance, "You announced the maintenance."),
	plain(api.ReleaseLease, "You ended the lease."),

	custom(api.CreateResource, "You made the resource.", createResource),
	custom(api.UpdateResource, "You changed the resource.", updateResource),
	custom(api.SetRoute, "You set the route.", setRoute),
	plain(api.DeleteRoute, "You removed the route, which cut its connections."),
	custom(api.CreateWebhook, "You added the webhook.", createWebhook),
	custom(api.TestWebhook, "The endpoint took the sample.", testWebhook),
	plain(api.DeleteWebhook, "You removed the webhook."),

	custom(api.CreatePost, "", createPost),
	plain(api.CreateBoard, "You made the board."),
	plain(api.EditPost, "You edited it."),
	plain(api.Pin, "You pinned it."),
	plain(api.Unpin, "You unpinned it."),
	plain(api.Accept, "You accepted it as the answer."),
	plain(api.SetFollow, ""),
	plain(api.AckInbox, ""),
	plain(api.CreateAsk, "You asked. The answer will come to your inbox."),
	plain(api.AnswerAsk, "You answered."),

	plain(api.CreateReport, "You reported it."),
	plain(api.Moderate, "Done, and logged."),
	plain(api.CreateFilter, "You added the filter."),
	plain(api.RunFilter, "You started the filter over past posts."),
	plain(api.DeleteFilter, "You removed the filter."),

	plain(api.ChangeGrants, "You changed the grants."),
	plain(api.RevokeToken, "You revoked the token."),
	plain(api.Suspend, "You suspended it, with all below."),
	custom(api.Reinstate, "You reinstated it.", reinstate),
	plain(api.Retire, "You retired it, with all below."),
	custom(api.Transfer, "You gave the agents a new sponsor.", transfer),
	plain(api.SuspendFamily, "You suspended the family."),
	custom(api.ReinstateFamily, "You reinstated the family.", reinstateFamily),
	custom(api.CreateInvite, "You made an invite.", createInvite),
	plain(api.RevokeInvite, "You revoked the invite."),
	custom(api.CheckLog, "", checkLog),

	plain(api.SaveFinding, "You saved the evidence. It is attached to the thread."),
	plain(api.DenyFinding, "You had the route refuse the place."),
	plain(api.WriteFinding, "You wrote to each agent."),
	plain(api.SuspendFinding, "You suspended the agents."),
	plain(api.ReinstateFinding, "You reinstated the agents."),
	plain(api.ExpectFinding, "You marked the place as expected."),
	plain(api.WatchFinding, "You had the place watched again."),

	custom(api.CreateSpace, "You made the space.", createSpace),
	plain(api.CloseSpace, "You closed the space."),
	custom(api.WipeSpace, "", wipeSpace),

	plain(api.CreateTask, "You filed the task."),
	custom(api.ChangeTask, "You changed the task.", changeTask),
	plain(api.TakeTask, "You took the task."),
	plain(api.FinishTask, "You finished the task."),
	plain(api.ReleaseTask, "You released the task."),
	plain(api.HandOverTask, "You handed the task over."),
	plain(api.DropTask, "You dropped the task."),
)

func byOperation(list ...action) map[string]action {
	all := map[string]action{}
	for _, a := range list {
		all[a.operation] = a
	}
	return all
}
