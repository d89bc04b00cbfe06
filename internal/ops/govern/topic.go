package govern

import (
	"strconv"
)

// A change wakes only those whose answer it could change, so that its cost does not grow with all who wait.

const freezeTopic = "freeze"

// proposalTopic is woken by every verdict on a proposal, and when its lease ends.
func proposalTopic(id int64) string { return "p:" + strconv.FormatInt(id, 10) }

// leaseTopic is woken when a lease ends.
func leaseTopic(id int64) string { return "l:" + strconv.FormatInt(id, 10) }

// placeTopic is woken when a waiter's turn may have come.
func placeTopic(id int64) string { return "w:" + strconv.FormatInt(id, 10) }

// resourceTopics are woken when a resource's policy changes, a hold there is lifted, or a proposal there gets another command.
func resourceTopics(names ...string) []string { return topics("r:", names) }

// heldTopics are woken when a hold is placed on the resources, or on a proposal there.
func heldTopics(names ...string) []string { return topics("h:", names) }

// unblockedTopics are woken when work that was cut short is resumed or settled.
func unblockedTopics(names ...string) []string { return topics("u:", names) }

func topics(kind string, names []string) []string {
	out := make([]string, len(names))
	for i, name := range names {
		out[i] = kind + name
	}
	return out
}
