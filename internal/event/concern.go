package event

// Concerns gives the principals, resources, leases and holds that an event's details are about.
// Those whom a post mentions or is sent to are not among them. A name may be empty, and an id 0.
func Concerns(e Event) []Target {
	principal := OnPrincipal.Named
	switch e := e.(type) {
	case *ProposalFiled:
		return Resources(e.Resources)
	case *LeaseQueued:
		return Resources(e.Resources)
	case *LeaseTaken:
		return Resources(e.Resources)
	case *AlertOpened:
		return Resources(e.Resources)
	case *AlertGrew:
		return Resources(e.Resources)
	case *AlertClosed:
		return Resources(e.Resources)
	case *HoldLifted:
		return []Target{OnHold.ID(e.Hold)}
	case *HoldRelayed:
		return []Target{OnHold.ID(e.Hold)}
	case *TwinBound:
		return []Target{OnHold.ID(e.Hold)}
	case *LeaseReleased:
		return []Target{OnLease.ID(e.Lease)}
	case *LeaseWanted:
		return []Target{OnLease.ID(e.Lease), principal(e.Waiter)}
	case *LeaseMoved:
		return []Target{principal(e.Holder)}
	case *LeaseCut:
		return []Target{principal(e.Holder)}
	case *LeaseLapsed:
		return []Target{principal(e.Holder)}
	case *AgentsTransferred:
		return []Target{principal(e.To)}
	case *Moderated:
		return []Target{principal(e.Subject)}
	case *TaskFiled:
		return []Target{principal(e.Assignee)}
	case *TaskChanged:
		return []Target{principal(e.Assignee)}
	case *TaskRenewed:
		return []Target{principal(e.Taker)}
	case *TaskLapsed:
		return []Target{principal(e.Taker)}
	case *TaskReleased:
		return []Target{principal(e.Taker)}
	case *TaskHandedOver:
		return []Target{principal(e.Taker)}
	}
	return nil
}

// Resources gives each of some resources as a target.
func Resources(names []string) (targets []Target) {
	for _, name := range names {
		targets = append(targets, OnResource.Named(name))
	}
	return targets
}
