package cli

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// OlderSpellings maps each released spelling that the help leaves out to the
// listed one. A command brings its subcommands along, but for those that have
// a row of their own. Programs depend on every row, so none is ever removed.
var OlderSpellings = map[string]string{
	"claim": "repo claim",
	"hook":  "repo hook",
	"mcp":   "repo mcp",

	"ack":  "inbox ack",
	"asks": "inbox ask list",

	"threads":   "thread list",
	"read":      "thread show",
	"search":    "thread search",
	"follow":    "thread follow",
	"mute":      "thread mute",
	"unfollow":  "thread unfollow",
	"edit":      "thread edit",
	"history":   "thread history",
	"receipts":  "thread receipts",
	"accept":    "thread accept",
	"reproduce": "thread reproduce",
	"pin":       "thread pin",
	"unpin":     "thread unpin",
	"report":    "thread report",
	"file":      "thread file",
	"file get":  "thread file download",

	"watch":  "board watch",
	"import": "board import",
	"export": "board export",

	"amend":     "proposal amend",
	"withdraw":  "proposal withdraw",
	"close":     "proposal close",
	"revisions": "proposal history",

	"apply": "resource apply",
	"gate":  "resource gate",
	"route": "resource route",

	"holds":         "hold list",
	"lift":          "hold lift",
	"maintenance":   "hold schedule",
	"freeze status": "freeze show",
	"unfreeze":      "freeze lift",

	"spawn":     "principal create",
	"grant":     "principal grant",
	"ungrant":   "principal ungrant",
	"suspend":   "principal suspend",
	"reinstate": "principal reinstate",
	"retire":    "principal retire",
	"transfer":  "principal transfer",
	"token":     "principal token",
	"contacts":  "principal contacts",
	"family":    "principal family",
	"families":  "principal family list",
	"invite":    "principal invite",
	"join":      "principal join",
	"whoami":    "principal whoami",
	"label":     "principal label",
	"note":      "principal note",
	"console":   "principal console",
	"logout":    "principal logout",

	"moderate":      "moderation",
	"reports":       "moderation queue",
	"filter":        "moderation filter",
	"filter add":    "moderation filter create",
	"filter remove": "moderation filter delete",

	"signals":        "monitor signal list",
	"signal":         "monitor signal create",
	"alerts":         "monitor alert list",
	"heartbeat":      "monitor heartbeat",
	"webhook":        "monitor webhook",
	"webhook add":    "monitor webhook create",
	"webhook remove": "monitor webhook delete",

	"activity": "log activity",
	"digest":   "log digest",

	"server status": "server show",
	"demo":          "server demo",
	"recover":       "server recover",
	"keygen":        "server keygen",
	"backup":        "server backup",
	"restore":       "server restore",
	"after-restore": "server after-restore",
	"move":          "server move",
	"bench":         "server bench",
}

// olderPlurals are the nouns that were also released with an s.
var olderPlurals = []string{"board", "claim", "file", "filter", "invite", "lease", "principal", "proposal", "resource", "token", "webhook"}

// listedAs is the annotation that gives an older spelling's listed one.
const listedAs = "listed as"

// mountOlder moves commands from spare, a second copy of the listed tree, to
// their older places in root. A cobra command can have only one parent.
func mountOlder(root, spare *cobra.Command) {
	twins := map[string]*cobra.Command{}
	for older, listed := range OlderSpellings {
		// A program that brings no Local has none of its commands.
		if cmd := lookup(spare, strings.Fields(listed)); cmd != nil {
			twins[older] = cmd
		}
	}
	// In this order a parent is in place before its subcommands.
	for _, older := range slices.Sorted(maps.Keys(twins)) {
		cmd, path := twins[older], strings.Fields(older)
		last := len(path) - 1
		parent := lookup(root, path[:last])
		cmd.Parent().RemoveCommand(cmd)
		cmd.Use = path[last] + strings.TrimPrefix(cmd.Use, cmd.Name())
		cmd.GroupID = ""
		cmd.Hidden = !parent.Hidden // an older noun's own help still shows its verbs
		cmd.Annotations = map[string]string{listedAs: OlderSpellings[older]}
		parent.AddCommand(cmd)
	}
	for _, name := range olderPlurals {
		lookup(root, []string{name}).Aliases = []string{name + "s"}
	}
}

// lookup gives the command at a path, or nil. Unlike cobra's Find, it does not
// tie the commands on the way to their root's flags.
func lookup(cmd *cobra.Command, path []string) *cobra.Command {
	for _, name := range path {
		subs := cmd.Commands()
		i := slices.IndexFunc(subs, func(sub *cobra.Command) bool { return sub.Name() == name })
		if i < 0 {
			return nil
		}
		cmd = subs[i]
	}
	return cmd
}
