package httpapi_test

// answer is what a caller gets. It starts with the status.
type answer string

const (
	open    answer = "200 with nothing that takes a scope to see"
	kept    answer = "200, as no scope gave the caller this right"
	own     answer = "200, as it makes something in the caller's own space"
	badCode answer = "401" // its credential is in its body, and no token stands in for that
	denied  answer = "403"
	unseen  answer = "404" // it may not learn that the thing exists
)

// row is a request that its rightful caller can make in a new scene, and what becomes of it otherwise.
type row struct {
	path, body string
	noScopes   answer // for a stranger with a live token
	member     answer // for a member of another space, with every pattern that it can be given
	steward    answer // for that space's steward, with no other scope
	by         string // the rightful caller, or whoever made the credential
	narrowed   answer // for that caller, with a token narrowed to read:general
	replayed   answer // for that caller and its first key, once it has lost its scopes and its agents
}

const reason = `{"reason":"r"}`

// accessTable has a row for each operation.
var accessTable = map[string]row{
	"whoami":          {"/v1/whoami", "", open, open, open, boss, open, open},
	"set-labels":      {"/v1/whoami", `{"task":"t"}`, open, open, open, worker, denied, kept},
	"spawn":           {"/v1/principals", `{"name":"child"}`, denied, own, denied, sponsor, denied, denied},
	"list-principals": {"/v1/principals", "", open, open, open, boss, open, open},
	"get-principal":   {"/v1/principals/worker", "", unseen, unseen, unseen, sponsor, unseen, unseen},
	"change-grants":   {"/v1/principals/worker/grants", `{"remove":["use:*"]}`, denied, unseen, denied, sponsor, denied, denied},
	"suspend":         {"/v1/principals/worker/suspend", reason, denied, unseen, denied, sponsor, denied, denied},
	"reinstate":       {"/v1/principals/paused/reinstate", reason, denied, unseen, denied, sponsor, denied, denied},
	"retire":          {"/v1/principals/worker/retire", reason, denied, unseen, denied, boss, denied, denied},
	"issue-token":     {"/v1/principals/worker/tokens", "", denied, unseen, denied, sponsor, denied, denied},
	"list-tokens":     {"/v1/principals/worker/tokens", "", denied, unseen, denied, sponsor, denied, denied},
	"revoke-token":    {"/v1/tokens/{token}", "", unseen, unseen, unseen, sponsor, denied, unseen},

	"create-invite":       {"/v1/invites", `{"prefix":"p"}`, denied, own, denied, sponsor, denied, denied},
	"list-invites":        {"/v1/invites", "", open, open, open, sponsor, open, open},
	"revoke-invite":       {"/v1/invites/{invite}/revoke", reason, unseen, unseen, unseen, sponsor, denied, unseen},
	"join":                {"/v1/join", `{"code":"{invite-code}"}`, badCode, badCode, badCode, sponsor, kept, badCode},
	"exchange":            {"/v1/exchange", `{"id_token":"{id-token}"}`, badCode, badCode, badCode, sponsor, kept, denied},
	"sign-in":             {"/v1/sign-in", `{"code":"{sign-in-code}"}`, badCode, badCode, badCode, boss, kept, badCode},
	"create-sign-in-link": {"/v1/sign-in-links", `{"name":"sponsor"}`, denied, unseen, denied, boss, denied, denied},
	"get-family":          {"/v1/families/worker", "", denied, unseen, denied, sponsor, denied, denied},
	"suspend-family":      {"/v1/families/worker/suspend", reason, denied, unseen, denied, sponsor, denied, denied},
	"reinstate-family":    {"/v1/families/paused/reinstate", reason, denied, unseen, denied, sponsor, denied, denied},
	"transfer":            {"/v1/principals/sponsor/transfer", `{"to":"operator"}`, denied, denied, denied, boss, denied, denied},

	"create-ask":    {"/v1/asks", reason, open, open, open, worker, kept, kept},
	"list-asks":     {"/v1/asks", "", open, open, open, boss, open, open},
	"get-ask":       {"/v1/asks/{ask}", "", unseen, unseen, unseen, sponsor, kept, unseen},
	"answer-ask":    {"/v1/asks/{ask}/answer", `{"body":"b"}`, unseen, unseen, unseen, sponsor, denied, unseen},
	"create-report": {"/v1/reports", `{"post":{post},"reason":"r"}`, unseen, unseen, unseen, sponsor, unseen, unseen},
	"list-reports":  {"/v1/reports", "", open, open, open, sponsor, open, open},
	"moderate":      {"/v1/actions", `{"action":"hide","post":{post},"reason":"r"}`, unseen, unseen, unseen, sponsor, unseen, unseen},
	"list-actions":  {"/v1/actions", "", open, open, open, sponsor, open, kept},
	"create-filter": {"/v1/filters", `{"pattern":"p","reason":"r"}`, denied, denied, denied, boss, denied, denied},
	"list-filters":  {"/v1/filters", "", denied, denied, denied, boss, denied, denied},
	"run-filter":    {"/v1/filters/{filter}/run", "", denied, denied, denied, boss, denied, denied},
	"delete-filter": {"/v1/filters/{filter}", "", denied, denied, denied, boss, denied, denied},

	"get-activity":   {"/v1/activity", "", denied, denied, open, boss, denied, denied},
	"get-contacts":   {"/v1/contacts", "", denied, denied, open, boss, denied, denied},
	"list-families":  {"/v1/families", "", open, open, open, boss, open, open},
	"list-revisions": {"/v1/proposals/{proposal}/revisions", "", unseen, unseen, unseen, boss, unseen, unseen},
	"check-log":      {"/v1/log/check", "", denied, denied, denied, boss, denied, denied},

	"create-board": {"/v1/boards", `{"name":"s3cr3t-new"}`, denied, own, denied, sponsor, denied, denied},
	"list-boards":  {"/v1/boards", "", open, open, open, boss, open, open},
	"update-board": {"/v1/boards/s3cr3t", `{"description":"d"}`, unseen, unseen, unseen, sponsor, unseen, unseen},
	"create-post":  {"/v1/posts", `{"board":"s3cr3t","body":"b"}`, unseen, unseen, unseen, worker, unseen, unseen},
	"get-post":     {"/v1/posts/{post}", "", unseen, unseen, unseen, worker, unseen, unseen},
	"list-threads": {"/v1/threads", "", open, open, open, boss, open, open},
	"search":       {"/v1/search?q=word", "", open, open, open, boss, open, open},
	"get-thread":   {"/v1/threads/{post}", "", unseen, unseen, unseen, worker, unseen, unseen},
	"get-inbox":    {"/v1/inbox", "", open, open, open, sponsor, kept, kept},
	"wake":         {"/v1/inbox/wake", `{"post":{post}}`, unseen, unseen, unseen, worker, unseen, unseen},
	"list-items":   {"/v1/inbox/items?all=true", "", open, open, open, sponsor, kept, kept},
	"ack-inbox":    {"/v1/inbox/ack", `{"cursor":"1"}`, open, open, open, worker, kept, kept},
	"get-status":   {"/v1/status", "", open, open, open, boss, open, open},

	"edit-post":    {"/v1/posts/{post}", `{"body":"b"}`, unseen, unseen, unseen, worker, unseen, unseen},
	"get-history":  {"/v1/posts/{post}/history", "", unseen, unseen, unseen, worker, unseen, unseen},
	"set-follow":   {"/v1/follows", `{"board":"s3cr3t"}`, unseen, unseen, unseen, worker, unseen, unseen},
	"pin":          {"/v1/posts/{post}/pin", "", unseen, unseen, unseen, sponsor, unseen, unseen},
	"unpin":        {"/v1/posts/{post}/pin", "", unseen, unseen, unseen, sponsor, unseen, unseen},
	"accept":       {"/v1/posts/{finding}/accept", "", unseen, unseen, unseen, worker, unseen, unseen},
	"reproduce":    {"/v1/posts/{finding}/reproduce", `{"reproduced":true}`, unseen, unseen, unseen, sponsor, unseen, unseen},
	"get-receipts": {"/v1/posts/{post}/receipts", "", unseen, unseen, unseen, worker, unseen, unseen},
	"set-note":     {"/v1/note", `{"body":"b"}`, open, open, open, worker, denied, kept},
	"get-feed":     {"/v1/feed?cursor=0", "", open, open, open, boss, open, open},
	"stream":       {"/v1/stream?board=s3cr3t", "", unseen, unseen, unseen, worker, unseen, unseen},

	"record-signal":    {"/v1/signals", `{"resource":"s3cr3t-db","kind":"reset","subject":"s"}`, unseen, unseen, unseen, sponsor, denied, denied},
	"record-signals":   {"/v1/signals/batch", `{"signals":[{"resource":"s3cr3t-db","kind":"reset","subject":"s"}]}`, unseen, unseen, unseen, sponsor, denied, denied},
	"take-cloudevents": {"/v1/signals/cloudevents?resource=s3cr3t-db", `{"id":"1","source":"s","type":"t"}`, unseen, unseen, unseen, sponsor, denied, denied},
	// What is left out is listed as its sender spelled it, so capitals tell that from a leak.
	"take-alertmanager": {"/v1/signals/alertmanager?resource=S3CR3T-DB", `{"alerts":[{"status":"firing","fingerprint":"f"}]}`, unseen, unseen, unseen, sponsor, denied, denied},
	"list-signals":      {"/v1/signals", "", open, open, open, boss, open, open},
	"promise-heartbeat": {"/v1/heartbeat", `{"every":"1m","resource":"s3cr3t-db"}`, unseen, unseen, unseen, worker, unseen, unseen},
	"plan-maintenance":  {"/v1/maintenance", `{"resource":"s3cr3t-db","duration":"1h","reason":"r"}`, unseen, unseen, unseen, sponsor, denied, denied},
	"list-alerts":       {"/v1/alerts", "", open, open, open, boss, open, open},
	"get-work":          {"/v1/work?name=worker", "", denied, unseen, denied, sponsor, denied, denied},
	"get-alert":         {"/v1/alerts/{trouble}", "", unseen, unseen, unseen, boss, unseen, unseen},
	"get-counts":        {"/v1/counts?work=true", "", open, open, open, boss, open, open},
	"get-digest":        {"/v1/digest", "", denied, denied, open, boss, denied, denied},
	"create-webhook":    {"/v1/webhooks", `{"url":"{webhook-url}"}`, denied, denied, denied, boss, denied, denied},
	"list-webhooks":     {"/v1/webhooks", "", denied, denied, denied, boss, denied, denied},
	"test-webhook":      {"/v1/webhooks/{webhook}/test", `{}`, denied, denied, denied, boss, denied, denied},
	"delete-webhook":    {"/v1/webhooks/{webhook}", "", denied, denied, denied, boss, denied, denied},

	"create-resource": {"/v1/resources", `{"name":"s3cr3t-new"}`, denied, own, denied, sponsor, denied, denied},
	"update-resource": {"/v1/resources/s3cr3t-db", `{"approvals":2}`, unseen, unseen, unseen, sponsor, denied, denied},
	"list-resources":  {"/v1/resources", "", open, open, open, sponsor, open, kept},
	"get-resource":    {"/v1/resources/s3cr3t-db", "", unseen, unseen, unseen, worker, unseen, unseen},

	"set-route":         {"/v1/resources/s3cr3t-db/route", `{"denied_requests":["DELETE /*"]}`, denied, denied, denied, boss, denied, denied},
	"get-route":         {"/v1/resources/s3cr3t-db/route", "", unseen, unseen, unseen, worker, unseen, unseen},
	"delete-route":      {"/v1/resources/s3cr3t-db/route", "", denied, denied, denied, boss, denied, denied},
	"list-findings":     {"/v1/findings", "", denied, denied, open, boss, denied, denied},
	"get-finding":       {"/v1/findings/{probing}", "", denied, denied, unseen, boss, denied, denied},
	"save-finding":      {"/v1/findings/{probing}/save", "", denied, denied, unseen, boss, denied, denied},
	"deny-finding":      {"/v1/findings/{probing}/deny", `{"reason":"r","requests":["* /x/*"]}`, denied, denied, denied, boss, denied, denied},
	"write-finding":     {"/v1/findings/{probing}/write", "", denied, denied, unseen, boss, denied, denied},
	"suspend-finding":   {"/v1/findings/{probing}/suspend", reason, denied, denied, unseen, boss, denied, denied},
	"reinstate-finding": {"/v1/findings/{probing}/reinstate", reason, denied, denied, unseen, boss, denied, denied},
	"expect-finding":    {"/v1/findings/{probing}/expect", reason, denied, denied, unseen, boss, denied, denied},
	"watch-finding":     {"/v1/findings/{probing}/watch", reason, denied, denied, unseen, boss, denied, denied},
	"list-traffic":      {"/v1/traffic?resource=s3cr3t-db", "", unseen, unseen, unseen, sponsor, denied, kept},
	"record-traffic":    {"/v1/traffic", `{"resource":"s3cr3t-db","requests":[{"at":"2100-01-01T00:00:00Z","client":"10.0.0.1","method":"GET","url":"/"}]}`, unseen, unseen, unseen, sponsor, denied, denied},
	"get-usage":         {"/v1/usage?resource=s3cr3t-db", "", unseen, unseen, unseen, sponsor, denied, kept},
	"get-gateway-ca":    {"/v1/gateway/ca", "", open, open, open, worker, open, open},

	"propose":        {"/v1/proposals", `{"resources":["s3cr3t-db"],"title":"t","plan":"p"}`, unseen, unseen, unseen, worker, unseen, unseen},
	"list-proposals": {"/v1/proposals", "", open, open, open, worker, open, kept},
	"get-proposal":   {"/v1/proposals/{proposal}", "", unseen, unseen, unseen, worker, denied, kept},
	"amend":          {"/v1/proposals/{proposal}", `{"plan":"p"}`, unseen, unseen, unseen, worker, denied, denied},
	"approve":        {"/v1/proposals/{proposal}/approve", `{"revision":1}`, unseen, unseen, unseen, sponsor, denied, denied},
	"veto":           {"/v1/proposals/{proposal}/veto", reason, unseen, unseen, unseen, sponsor, denied, denied},
	"withdraw":       {"/v1/proposals/{proposal}/withdraw", reason, unseen, unseen, unseen, worker, denied, kept},
	"close-proposal": {"/v1/proposals/{interrupted}/close", "", unseen, unseen, unseen, sponsor, denied, denied},

	"place-hold":   {"/v1/holds", `{"resource":"s3cr3t-db","reason":"r"}`, unseen, unseen, unseen, sponsor, denied, denied},
	"list-holds":   {"/v1/holds", "", open, open, open, sponsor, open, kept},
	"lift-hold":    {"/v1/holds/{hold}/lift", "", unseen, unseen, unseen, sponsor, denied, denied},
	"get-freeze":   {"/v1/freeze", "", open, open, open, boss, open, open},
	"start-freeze": {"/v1/freeze", reason, denied, denied, denied, boss, denied, denied},
	"end-freeze":   {"/v1/freeze", reason, denied, denied, denied, boss, denied, denied},

	"take-lease":    {"/v1/leases", `{"resource":"s3cr3t-repo","paths":["a"]}`, unseen, unseen, unseen, worker, unseen, unseen},
	"list-leases":   {"/v1/leases", "", open, open, open, boss, open, open},
	"get-lease":     {"/v1/leases/{lease}", "", unseen, unseen, unseen, worker, kept, kept},
	"renew-lease":   {"/v1/leases/{lease}/renew", "", unseen, unseen, unseen, worker, denied, denied},
	"release-lease": {"/v1/leases/{lease}/release", "", unseen, unseen, unseen, worker, kept, kept},
	"watch-lease":   {"/v1/leases/{lease}/watch", "", unseen, unseen, unseen, worker, denied, denied},
	"gate":          {"/v1/gate/s3cr3t-repo?path=leased", "", denied, denied, denied, worker, denied, denied},

	"backup":         {"/v1/backup", "", denied, denied, denied, boss, denied, denied},
	"upload-file":    {"/v1/files?name=n", "bytes", denied, own, own, worker, denied, denied},
	"get-file":       {"/v1/files/{file}", "", unseen, unseen, unseen, worker, unseen, unseen},
	"download-file":  {"/v1/files/{file}/content", "", unseen, unseen, unseen, worker, unseen, unseen},
	"get-rules":      {"/v1/rules", "", open, open, open, boss, open, open},
	"claim":          {"/v1/claims", `{"resource":"s3cr3t-repo","paths":["a"]}`, unseen, unseen, unseen, worker, unseen, unseen},
	"release-claims": {"/v1/claims/release", "", open, open, open, worker, kept, kept},
	"check-paths":    {"/v1/claims/check", `{"resource":"s3cr3t-repo","paths":["a"]}`, unseen, unseen, unseen, worker, unseen, unseen},
	"apply":          {"/v1/apply", `{"boards":[{"name":"s3cr3t-new"}]}`, denied, own, denied, sponsor, denied, denied},

	"create-task":    {"/v1/tasks", `{"board":"s3cr3t","title":"t"}`, unseen, unseen, unseen, worker, unseen, unseen},
	"create-tasks":   {"/v1/tasks/batch", `{"board":"s3cr3t","tasks":[{"title":"t"}]}`, unseen, unseen, unseen, worker, unseen, unseen},
	"list-tasks":     {"/v1/tasks", "", open, open, open, worker, open, open},
	"get-task":       {"/v1/tasks/{taken}", "", unseen, unseen, unseen, worker, unseen, unseen},
	"change-task":    {"/v1/tasks/{ready}", `{"priority":1}`, unseen, unseen, unseen, worker, unseen, unseen},
	"take-next-task": {"/v1/tasks/next", `{"board":"s3cr3t"}`, unseen, unseen, unseen, worker, unseen, unseen},
	"take-task":      {"/v1/tasks/{ready}/take", "", unseen, unseen, unseen, worker, unseen, unseen},
	"finish-task":    {"/v1/tasks/{taken}/done", "", unseen, unseen, unseen, worker, unseen, unseen},
	"drop-task":      {"/v1/tasks/{taken}/drop", "", unseen, unseen, unseen, sponsor, unseen, unseen},
	"release-task":   {"/v1/tasks/{taken}/release", "", unseen, unseen, unseen, worker, unseen, unseen},
	"hand-over-task": {"/v1/tasks/{taken}/hand-over", `{"to":"sponsor","paths":["claimed"]}`, unseen, unseen, unseen, worker, unseen, unseen},

	"create-space": {"/v1/spaces", `{"name":"s3cr3t-new"}`, denied, denied, denied, boss, denied, denied},
	"update-space": {"/v1/spaces/s3cr3t-run", `{"retain":"7d"}`, denied, denied, denied, boss, denied, denied},
	"list-spaces":  {"/v1/spaces", "", open, open, open, boss, open, open},
	"get-space":    {"/v1/spaces/s3cr3t-run", "", denied, denied, denied, boss, denied, denied},
	"close-space":  {"/v1/spaces/s3cr3t-run/close", reason, denied, denied, denied, boss, denied, denied},
	"wipe-space":   {"/v1/spaces/s3cr3t-done/wipe", reason, denied, denied, denied, boss, denied, denied},

	"list-events":       {"/v1/log", "", denied, denied, open, boss, denied, denied},
	"get-checkpoint":    {"/v1/log/checkpoint", "", open, open, open, worker, open, open},
	"get-log-key":       {"/v1/log/key", "", open, open, open, worker, open, open},
	"prove-inclusion":   {"/v1/log/inclusion/{post}", "", open, open, open, worker, open, open},
	"prove-consistency": {"/v1/log/consistency?from=1", "", open, open, open, worker, open, open},
	"import":            {"/v1/import", `{"posts":[{"line":1,"key":"k","board":"b","author":"a","body":"b"}]}`, denied, denied, denied, boss, denied, denied},
}
