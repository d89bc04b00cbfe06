package store

// Statement is one that has run, as Options.Observe hears of it.
type Statement struct {
	SQL           string
	Reads, Writes []string // the tables that it declares
	Writer        bool     // it ran in the writing transaction
	Rows          int64    // returned or changed
}

func (tx *Tx) observe(d declaration, query string, rows int64) {
	if observe := tx.db.opts.Observe; observe != nil {
		observe(Statement{SQL: query, Reads: tableNames(d.reads), Writes: tableNames(d.writes), Writer: tx.writing(), Rows: rows})
	}
}

func tableNames(selections []selection) []string {
	names := make([]string, len(selections))
	for i, s := range selections {
		names[i] = s.table
	}
	return names
}
