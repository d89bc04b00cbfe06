package store

// What cached facts may read, and the keys by which they may pick its rows. A
// write to any of these begins a new epoch, so columns that change often and
// that no fact needs are a part of their own, below.
//
// Nodes tell each other of changes by these names, so they are part of the data's format.
var (
	freeze       = table("head").part("freeze").cached()
	principals   = table("principals").cached(byName, byParent)
	familyStops  = table("family_stops").cached()
	tokens       = table("tokens").cached(byHash)
	boards       = table("boards").cached(byName)
	boardFollows = table("board_follows").cached(byName, byBoard)
	filters      = table("filters").cached()
	resources    = table("resources").cached(byName)
	spaces       = table("spaces").cached(byName)
	spaceNames   = table("spaces").part("names").cached()
	routes       = table("routes").cached()
	proposals    = table("proposals").cached(byID)
	holds        = table("holds").cached(byID)
	leases       = table("leases").cached(byID)
	leasePlaces  = table("lease_places").cached(byName) // by a holder's shelf
	crowds       = table("follows").part("crowds").cached(byName)
	workOn       = table("on_resource").part("work").cached(byResource)
	holdsOn      = table("on_resource").part("holds").cached(byResource)
	wholeHoldsOn = table("on_resource").part("whole holds").cached(byResource)
	proposalsOn  = table("on_resource").part("proposals").cached(byResource)
	vetoesOn     = table("on_resource").part("vetoes").cached(byResource)
	taskBoards   = table("tasks").part("boards").cached()  // which boards have any
	placedLeases = table("leases").part("placed").cached() // as reached through leasePlaces

	// A fact reaches the log only through a row that names an event, and is
	// outdated with that row. What the log gains therefore outdates nothing.
	namedEvents   = table("events").part("named").cached()
	texts         = table("texts").cached()
	hiddenReasons = table("posts").part("hidden").cached() // whether a post that is not talk is hidden
)

// The rest of the tables above.
var (
	logHead           = table("head")
	lastTraffic       = table("head").part("traffic")
	principalNotes    = table("principals").part("notes") // labelled, noted and acked
	principalSponsors = table("principals").part("sponsors")
	tokenWarnings     = table("tokens").part("warnings")
	holdWarnings      = table("holds").part("warnings")
	rawPages          = table("sqlite_schema")
	wipes             = table("spaces").part("wipes")
	talkTexts         = table("texts").part("talk") // of posts that are no reason, description or plan
	othersOn          = table("on_resource")
	events            = table("events")
	addedTexts        = table("texts").part("added")
	posts             = table("posts")
)

// The tables that no cached fact reads.
var (
	acks           = table("acks")
	actions        = table("actions")
	alerts         = table("alerts")
	asks           = table("asks")
	broadcasts     = table("broadcasts")
	changes        = table("changes")
	closedOrigins  = table("closed_origins")
	concerns       = table("concerns")
	directMembers  = table("direct_members")
	epochs         = table("epochs")
	files          = table("files")
	filterRuns     = table("filter_runs")
	findings       = table("findings")
	findingStops   = table("finding_stops")
	followUps      = table("follow_ups")
	follows        = table("follows")
	formatVersions = table(versionsTable)
	heartbeats     = table("heartbeats")
	idempotency    = table("idempotency")
	identities     = table("identities")
	imports        = table("imports")
	inbox          = table("inbox")
	invites        = table("invites")
	objects        = table("objects")
	presence       = table("presence")
	receipts       = table("receipts")
	reports        = table("reports")
	reproductions  = table("reproductions")
	signals        = table("signals")
	signIns        = table("sign_ins")
	tallies        = table("tallies")
	tasks          = table("tasks")
	taskOrder      = table("task_order")
	threads        = table("threads")
	traffic        = table("traffic")
	trafficCounts  = table("traffic_counts")
	trafficPairs   = table("traffic_pairs")
	trafficSums    = table("traffic_sums")
	trafficWriters = table("traffic_writers")
	leaseTraffic   = table("lease_traffic")
	troubles       = table("troubles")
	waiters        = table("waiters")
	webhooks       = table("webhooks")
)
