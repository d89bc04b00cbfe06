package intake

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.org/commons/api"
)

type kubernetesObject struct{ Kind, Namespace, Name string }

type kubernetesEvent struct {
	Metadata       struct{ UID, Name string }
	InvolvedObject kubernetesObject
	Reason         string
	Message        string
	Count          int
	Series         struct{ Count int }

	// Their names in events.k8s.io.
	Regarding       kubernetesObject
	Note            string
	DeprecatedCount int
}

var (
	podResets = []string{"Killing", "Evicted", "Preempted", "Preempting", "TaintManagerEviction", "NodeNotReady"}
	// The node problem detector and the kubelet know which process ran out of memory, but not its pod.
	nodeResets = []string{"OOMKilling", "SystemOOM"}
)

// reset gives what the event says was reset, or "".
func (e kubernetesEvent) reset(about kubernetesObject) string {
	switch {
	case e.Reason == "TaintManagerEviction" && strings.HasPrefix(cmp.Or(e.Message, e.Note), "Cancelling deletion"):
		return ""
	case about.Kind == "Pod" && slices.Contains(podResets, e.Reason):
		return about.Namespace + "/" + about.Name
	case about.Kind == "Node" && slices.Contains(nodeResets, e.Reason):
		return "node " + about.Name
	}
	return ""
}

// Kubernetes reads a record of `kubectl get events --watch-only -o json`, wrapped by --output-watch-events
// or not. A pod that is killed, evicted or preempted is a reset, and so is a node that kills for lack of memory.
func Kubernetes(record []byte) (s api.SignalRequest, err error) {
	outer, err := decode[struct {
		kubernetesEvent
		Type   string
		Object *kubernetesEvent
	}]("a Kubernetes event", record)
	e := *cmp.Or(outer.Object, &outer.kubernetesEvent)
	about := cmp.Or(e.InvolvedObject, e.Regarding)
	switch {
	case err != nil:
		return s, err
	case outer.Object != nil && outer.Type != "ADDED" && outer.Type != "MODIFIED": // an old event that has expired, or a bookmark
		return s, nil
	case about.Name == "":
		return s, errors.New("it has no involvedObject, as a Kubernetes event has")
	}
	subject := e.reset(about)
	if subject == "" {
		return s, nil
	}
	times := max(e.Count, e.DeprecatedCount, e.Series.Count, 1)
	return signal("", api.SignalReset, subject, fmt.Sprint(subject, " ", cmp.Or(e.Metadata.UID, e.Metadata.Name), " ", times)), nil
}
